# bale against shared libraries alone: the C library, the program and the Python package.
# `make conda` builds and tests it.
context:
  version: ${{ env.get("BALE_VERSION") }}

package:
  name: bale
  version: ${{ version }}

source:
  path: ../..

build:
  script:
    env:
      CMAKE_GENERATOR: Ninja
    content: |
      options="-DBALE_SYSTEM_BLOSC2=ON -DBALE_SYSTEM_OPENBLAS=ON -DBALE_COMPILER=ON
               -DBALE_REMOTE=ON -DBALE_NETCDF=ON -DBALE_TIFF=ON -DBALE_PROJ=ON
               -DBALE_PYTHRAN_ROOT=$(echo $BUILD_PREFIX/lib/python3.??/site-packages/pythran)
               -DBALE_LLVM_CONFIG=$PREFIX/bin/llvm-config ${{ env.get("BALE_CMAKE_ARGS", default="") }}"
      CMAKE_ARGS="$CMAKE_ARGS $(echo $options)" SKBUILD_BUILD_DIR=build \
        $PYTHON -m pip install --no-deps --no-build-isolation .
      # The C library is made of the same objects.
      cmake -B build -U 'SKBUILD*' -DBALE_PYTHON=OFF -DCMAKE_INSTALL_PREFIX=$PREFIX -DCMAKE_INSTALL_LIBDIR=lib
      cmake --build build --target install

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - cmake
    - ninja
    - pythran # for its header of pocketfft, of which conda-forge has no package
  host:
    - python
    - pip
    - scikit-build-core
    - blosc
    - bzip2
    - c-blosc2 >=3
    - expat
    - fast_float
    - fmt
    - hdf5 >=2
    - isa-l
    - json-c
    - libcurl
    - libdeflate
    - libffi
    - libiconv
    - liblzf
    - liblzma-devel
    - libmsgpack-c
    - libpng
    - libtiff
    - libzip
    - llvmdev
    - lz4-c
    - openblas * pthreads_*
    - proj
    - sleef
    - snappy
    - sqlite >=3.50 # an old one would overwrite the library of libsqlite
    - xxhash
    - zlib
    - zstd
  run:
    - python
    - ml_dtypes >=0.5
    - msgpack-python >=1
    - numpy >=2
    - liblzf
    - libllvm${{ llvmdev }}
    - libopenblas * pthreads_* # under OpenMP, each of bale's workers would start threads
  ignore_run_exports:
    from_package: [fmt, xxhash] # compiled in from their headers

tests:
  - script: python tests/install/job.py
    files:
      source: [README.md, examples/data/, tests/fixtures/peers/, tests/install/]
  - script: python tests/install/beside.py
    files:
      source: [tests/install/]
    requirements:
      run: [threadpoolctl]
  # The installed C library, with the tests that depend on how C-Blosc2 and OpenBLAS were built.
  - script: |
      for test in codecs linalg; do
        $CC -D_GNU_SOURCE $CFLAGS $LDFLAGS -o $test \
          tests/c/test_$test.c tests/c/support.c tests/c/disk.c $(pkg-config --cflags --libs bale) -lcmocka -lm -pthread
        ./$test
      done
    files:
      source: [tests/c/]
    requirements:
      run:
        - ${{ compiler('c') }}
        - ${{ stdlib('c') }}
        - cmocka
        - pkg-config
        - xxhash

about:
  summary: N-dimensional arrays that stay compressed while you compute on them
  license: BSD-3-Clause
  license_file: LICENSE
