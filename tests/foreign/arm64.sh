# shellcheck shell=sh
# For scripts to source: unpacks Debian's and PyPI's libraries for aarch64 into $system, under build/.
# Nothing of them is installed.
root=$PWD work=$PWD/build/aarch64
system=$work/system

if [ ! -e "$system/complete" ]; then
    mkdir -p "$work/apt/lists/partial" "$work/apt/archives/partial" "$system"
    arm_apt() {
        apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Debug::NoLocking=1 \
            -o Dir::State="$work/apt" -o Dir::State::status=/dev/null -o Dir::Cache="$work/apt" \
            -o APT::Sandbox::User="$(id -un)" "$@"
    }
    arm_apt update
    arm_apt install --download-only --no-install-recommends -y libxxhash-dev libzstd-dev \
        libsnappy-dev libjson-c-dev libmsgpack-dev liblz4-dev libdeflate-dev libisal-dev libbz2-dev \
        liblzma-dev libblosc-dev libzip-dev libpng-dev libffi-dev libcmocka-dev libdragonbox-dev \
        libfast-float-dev libsleef-dev
    find "$work/apt/archives" -name '*.deb' -exec dpkg-deb --extract {} "$system" \;
    find "$system" -type l -lname '/*' | while read -r link; do
        ln -sfn "$system$(readlink "$link")" "$link"
    done
    .venv/bin/pip install --quiet --disable-pip-version-check --no-deps --target "$system/python" \
        --platform manylinux_2_28_aarch64 --platform manylinux2014_aarch64 -r requirements/build.txt
    touch "$system/complete"
fi

# configure FOLDER [OPTION...]: the core, without the optional parts.
configure() {
    cmake -S . -G Ninja --log-level=WARNING -DBALE_WERROR=ON -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc \
        -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_SYSROOT="$system" \
        -DCMAKE_FIND_ROOT_PATH="$system" -DBALE_BLOSC2_ROOT="$system/python/blosc2" \
        -DBALE_OPENBLAS_ROOT="$system/python/scipy_openblas32" -DBALE_PYTHRAN_ROOT="$system/python/pythran" \
        -DBALE_REMOTE=OFF -DBALE_NETCDF=OFF -DBALE_TIFF=OFF -DBALE_PROJ=OFF -DBALE_COMPILER=OFF \
        -B "$@" >/dev/null
}
