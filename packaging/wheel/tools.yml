# What builds the wheels: the compiler that bale is tuned with, and glibc 2.28 to link against.
channels: [conda-forge]
dependencies:
  - gcc_impl_linux-64 12.*
  - gxx_impl_linux-64 12.*
  - sysroot_linux-64 2.28.*
  - cmake
  - ninja
  - llvmdev 14.*
  - python 3.11.*
  - pip
