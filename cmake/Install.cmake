# What `make install` puts under the prefix.

include(GNUInstallDirs)
install(TARGETS bale bale_static bale_cli)
install(DIRECTORY include/bale TYPE INCLUDE)
install(FILES ${BALE_BLOSC2_COPY} TYPE LIB)
install(TARGETS ${BALE_PLUGIN} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/bale)
install(FILES ${BALE_OPENBLAS_COPY} DESTINATION ${CMAKE_INSTALL_LIBDIR}/bale)

file(RELATIVE_PATH up /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
list(TRANSFORM BALE_SYSTEM_LIBRARIES REPLACE ".*/lib(.*)\\.(so|a)$" "-l\\1" OUTPUT_VARIABLE flags)
list(JOIN flags " " flags)
file(CONFIGURE OUTPUT bale.pc @ONLY CONTENT [[
prefix=${pcfiledir}/@up@

Name: bale
Description: N-dimensional arrays that stay compressed while you compute on them
Version: @PROJECT_VERSION@
Cflags: -I${prefix}/@CMAKE_INSTALL_INCLUDEDIR@
Libs: -L${prefix}/@CMAKE_INSTALL_LIBDIR@ -lbale
Libs.private: -lbale_blosc2 @flags@ -lpthread -ldl -lm
]])
install(FILES ${PROJECT_BINARY_DIR}/bale.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
