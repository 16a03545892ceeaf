# What `make install` puts under the prefix.

include(GNUInstallDirs)
install(TARGETS bale bale_cli)
install(DIRECTORY include/bale TYPE INCLUDE)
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
Libs.private: @flags@ -lpthread -ldl -lm
]])
install(FILES ${PROJECT_BINARY_DIR}/bale.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

include(CMakePackageConfigHelpers)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/bale)
configure_package_config_file(cmake/bale-config.cmake.in bale-config.cmake
                              INSTALL_DESTINATION ${package}
                              PATH_VARS CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(bale-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/bale-config.cmake ${PROJECT_BINARY_DIR}/bale-config-version.cmake
        DESTINATION ${package})

install(FILES cli/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME bale)

# These two are made while installing, so that they cost other builds nothing.
file(READ cmake/Finish.cmake.in finish)
string(CONFIGURE "${finish}" finish @ONLY)
install(CODE "${finish}")
