# shellcheck shell=bash
# Gets other compilers and libraries without changing the system's. Source it after packages.sh.

toolchains=$cache/toolchains

# conda_forge NAME PACKAGE...: puts the packages in $toolchains/NAME, unless they are there.
conda_forge() {
  local folder=$toolchains/$1
  [[ -f $folder/installed ]] && return
  command -v micromamba >/dev/null || { echo "$1 needs micromamba on the PATH" >&2; return 1; }
  micromamba create --quiet --yes --prefix "$folder" --override-channels -c conda-forge "${@:2}"
  touch "$folder/installed"
}

# get_gcc VERSION: makes $toolchains/gccVERSION/g++ and gcc, which build on the system's libraries.
get_gcc() {
  conda_forge "gcc$1" "gxx_impl_linux-64=$1"
  local folder=$toolchains/gcc$1 driver
  # Only the compiler's own run-time libraries may come before the system's.
  mkdir -p "$folder/runtime"
  ln -sf "$folder"/lib/lib{stdc++,gomp,gcc_s}.so* "$folder/runtime"
  for driver in gcc g++; do
    cat >"$folder/$driver" <<END
#!/bin/sh
exec "$folder/bin/x86_64-conda-linux-gnu-$driver" --sysroot=/ -B/usr/lib/x86_64-linux-gnu \\
  -idirafter /usr/include/x86_64-linux-gnu -Wl,-rpath,"$folder/runtime" \\
  -Wl,-rpath-link,"$folder/runtime":/usr/lib/x86_64-linux-gnu "\$@"
END
    chmod +x "$folder/$driver"
  done
}

# get_cuda VERSION: makes the toolkit $toolchains/cudaVERSION.
get_cuda() {
  conda_forge "cuda$1" "cuda-version=$1" cuda-nvcc-impl cuda-cudart-{dev,static} cuda-cccl
}

# get_arm64: unpacks Debian's arm64 libraries in $toolchains/arm64, and installs g++ and QEMU for
# them. Installed by dpkg, they would have to match the version of the host's.
get_arm64() {
  need_packages g++-aarch64-linux-gnu qemu-user
  local folder=$toolchains/arm64 package
  [[ -f $folder/installed ]] && return
  mkdir -p "$folder/apt/partial"
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
             -o APT::Sandbox::User="$(id -un)" -o Dir::State::Lists="$folder/apt"
             -o Dir::State::status=/dev/null -o Dir::Cache="$folder/apt")
  "${apt[@]}" update || true  # one source without arm64 fails it
  (cd "$folder/apt" && "${apt[@]}" download libfmt-dev 'libfmt[0-9]*' libgtest-dev libhwloc-dev \
    libhwloc15 libudev1 libpng-dev 'libpng16-16*' zlib1g-dev zlib1g)
  # Some packages put files in /lib, and link to them by absolute paths.
  mkdir -p "$folder/usr/lib"
  ln -sfn usr/lib "$folder/lib"
  for package in "$folder"/apt/*.deb; do
    dpkg-deb --fsys-tarfile "$package" | tar -xC "$folder" --keep-directory-symlink
  done
  ln -sf libz.so.1 "$folder/usr/lib/aarch64-linux-gnu/libz.so"
  touch "$folder/installed"
}
