# What goes into the wheels.
channels: [conda-forge]
dependencies:
  - blosc
  - bzip2
  - expat
  - fast_float
  - fmt
  - isa-l
  - json-c
  - libdeflate
  - libffi
  - liblzf
  - liblzma-devel
  - libmsgpack-c
  - libpng
  - libtiff
  - libzip
  - lz4-c
  - proj
  - sleef
  - snappy
  - xxhash
  - zlib
  - zstd
  # For their licences: the private C-Blosc2 has them inside.
  - zfp
  - zlib-ng
  # 1.14.6 refuses chunks that the scale-offset filter has left at full width.
  - hdf5 2.* nompi_*
  # The latest builds of these two that do without ICU, which alone is 14 MB.
  - libcurl 8.21.0 hcf29cc6_1
  - sqlite 3.53.4 h6e79ffa_103
