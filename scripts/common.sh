# shellcheck shell=bash
# Sourced by the other scripts: installing what is missing, building, and loopback.

set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$(realpath -m "${LFI_BUILD:-$root/build}")
cache=${XDG_CACHE_HOME:-$HOME/.cache}/lfi
PATH=$PATH:/usr/sbin:/sbin
cd "$root"

heading() {
	printf '\n== %s\n' "$*"
}

die() {
	echo "${0##*/}: $*" >&2
	exit 1
}

as_root() {
	if ((EUID == 0)); then
		"$@"
	elif command -v sudo >/dev/null; then
		sudo "$@"
	else
		die "this needs root, and there is no sudo: $*"
	fi
}

# need_packages DEBIAN_PACKAGE...
need_packages() {
	local package missing=()

	if ! command -v apt-get >/dev/null; then
		echo "There is no apt here; assuming that you have the equivalents of: $*" >&2
		return
	fi
	for package; do
		[[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
			missing+=("$package")
	done
	((${#missing[@]})) || return 0
	heading "Installing ${missing[*]}"
	as_root apt-get update -qq
	as_root env DEBIAN_FRONTEND=noninteractive \
		apt-get install -qq -y --no-install-recommends "${missing[@]}"
}

need_build_packages() {
	need_packages gcc libc6-dev meson ninja-build pkgconf libfabric-dev libinih-dev libyaml-dev \
		libncurses-dev libdw-dev "$@"
}

need_test_packages() {
	need_build_packages libcmocka-dev python3 iproute2 libfabric-bin openmpi-bin libopenmpi-dev \
		netpipe-openmpi python3-mpi4py libjemalloc2 libtcmalloc-minimal4 libucx0 strace tmux \
		bash-completion g++ gfortran
}

# need_conda NAME CONDA_FORGE_PACKAGE...: makes the environment $cache/NAME, once.
need_conda() {
	local prefix=$cache/$1
	shift

	[[ -f $prefix/lfi-packages && $(<"$prefix/lfi-packages") == "$*" ]] && return
	command -v micromamba >/dev/null ||
		die "micromamba is needed, to get '$*' from conda-forge." \
			"Put it on PATH, or run scripts/test without --all."
	heading "Installing $* into $prefix"
	rm -rf "$prefix"
	micromamba create --quiet --yes --prefix "$prefix" --override-channels -c conda-forge "$@"
	echo "$*" >"$prefix/lfi-packages"
}

need_mpich() {
	if [[ -z ${LFI_TEST_MPICH:-} ]]; then
		need_conda mpich mpich libfabric=2.6
		export LFI_TEST_MPICH=$cache/mpich
	fi
}

need_impi() {
	if [[ -z ${LFI_TEST_IMPI:-} ]]; then
		need_conda impi impi_rt=2021.17
		export LFI_TEST_IMPI=$cache/impi
	fi
}

# gcc 8.5 and glibc 2.28, as RHEL 8 has them. Sets $old_cc, and $old_libc to the folder of its loader.
need_old_toolchain() {
	local folder=$cache/gcc8 triple=x86_64-conda-linux-gnu

	need_conda gcc8 gcc_linux-64=8.5 sysroot_linux-64=2.28
	# conda-forge's way of linking would give everything a run path into the cache.
	"$folder/bin/$triple-gcc" -dumpspecs | sed -n '/^\*link_command:/,/^$/p' >"$folder/lfi.specs"
	# shellcheck disable=SC2034 # for the caller
	old_cc="$folder/bin/$triple-gcc -specs=$folder/lfi.specs" old_libc=$folder/$triple/sysroot/lib64
}

# lend_libraries FOLDER a|so: a compiler that has its own C library must not see /usr/include. So
# pkg-config gets a folder with only Debian's headers of what lfi needs, and its inih and libyaml of
# one kind. ncurses is always static, since the shared one needs Debian's glibc.
lend_libraries() {
	local folder=$1 kind=$2 from package name libraries

	from=$(pkg-config --variable=libdir ncursesw)
	mkdir -p "$folder"/{include,lib,pkgconfig}
	ln -sf /usr/include/{rdma,ini.h,yaml.h,curses.h,ncurses_dll.h,unctrl.h} "$folder/include"
	ln -sf /usr/include/{elfutils,dwarf.h,gelf.h,libelf.h} "$folder/include"
	ln -sf "$from"/lib{inih,yaml}."$kind" "$from"/lib{ncursesw,tinfo}.a "$folder/lib"
	for package in libfabric libdw 'inih -linih' 'yaml-0.1 -lyaml' 'ncursesw -lncursesw -ltinfo'; do
		read -r name libraries <<<"$package"
		printf '%s\n' "Name: $name" "Description: Debian's" \
			"Version: $(PKG_CONFIG_LIBDIR=$from/pkgconfig pkg-config --modversion "$name")" \
			"Cflags: -isystem $folder/include" \
			"Libs: -L$folder/lib $libraries" >"$folder/pkgconfig/$name.pc"
	done
	export PKG_CONFIG_LIBDIR=$folder/pkgconfig
}

# unpack_debian FOLDER RELEASE ARCHITECTURE PACKAGE...: from the configured Debian archive, with
# lists and sources of our own, so that the system's stay as they are.
unpack_debian() {
	local folder=$1 release=$2 architecture=$3 state=$1.apt archive apt package
	shift 3

	need_packages debian-archive-keyring
	# shellcheck disable=SC2016 # apt expands it
	archive=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
	[[ $archive ]] || die "apt knows no Debian archive; run apt-get update"
	heading "Unpacking $* of Debian $release ($architecture) into $folder"
	rm -rf "$state" "$folder"
	mkdir -p "$state/lists/partial" "$state/cache"
	echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $archive $release main" \
		>"$state/sources.list"
	apt=(apt-get -qq -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=-
		-o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state/cache"
		-o Dir::State::Status=/dev/null -o "APT::Architecture=$architecture"
		-o "APT::Architectures=$architecture"
		-o Acquire::Languages=none -o "APT::Sandbox::User=$(id -un)")
	"${apt[@]}" update
	(cd "$state" && "${apt[@]}" download "$@")
	for package in "$state"/*.deb; do
		dpkg-deb --extract "$package" "$state/unpacked"
	done
	mv "$state/unpacked" "$folder"
	rm -rf "$state"
}

this_release() {
	# shellcheck disable=SC2016 # apt expands it
	apt-get indextargets --format '$(CODENAME)' 'Label: Debian' | sed -n 1p
}

# A kernel and an initramfs for the qemu guest. Nothing of them is installed or loaded on the host.
need_guest() {
	local folder=$cache/guest init=tests/integration/rig/guest/init number=10 module recipe
	local modules=(virtio_ring virtio virtio_pci_modern_dev virtio_pci_legacy_dev virtio_pci netfs
		fscache 9pnet 9pnet_virtio 9p configfs crc32_generic udp_tunnel ip6_udp_tunnel veth
		ib_core ib_uverbs ib_cm iw_cm rdma_cm rdma_ucm rdma_rxe)

	need_packages qemu-system-x86 cpio iproute2 ibverbs-providers
	export LFI_TEST_GUEST=$folder
	recipe="${modules[*]} $(cksum <"$init")"
	grep -qsxFe "$recipe" "$folder/lfi-recipe" && return
	rm -rf "$folder"
	unpack_debian "$folder/debian" "$(this_release)" amd64 busybox-static \
		'?reverse-depends(?exact-name(linux-image-amd64))'
	install -D "$init" "$folder/files/init"
	install -D "$folder/debian/bin/busybox" "$folder/files/bin/busybox"
	for module in "${modules[@]}"; do
		install -D "$(find "$folder/debian" -name "$module.ko")" \
			"$folder/files/modules/$((number++))-$module.ko"
	done
	(cd "$folder/files" && find . | cpio --quiet --create --format=newc) >"$folder/initramfs"
	mv "$folder"/debian/boot/vmlinuz-* "$folder/kernel"
	rm -rf "$folder/debian" "$folder/files"
	echo "$recipe" >"$folder/lfi-recipe"
}

# Unpacked, because installing Debian's package would start a Prometheus server.
need_promtool() {
	local folder=$cache/prometheus

	if [[ -n ${LFI_TEST_PROMTOOL:-} ]] || command -v promtool >/dev/null; then
		return
	fi
	export LFI_TEST_PROMTOOL=$folder/usr/bin/promtool
	[[ -f $folder/lfi-unpacked ]] && return
	heading "Unpacking promtool into $folder"
	rm -rf "$folder"
	mkdir -p "$folder"
	(
		cd "$folder"
		apt-get download -qq prometheus ||
			{ as_root apt-get update -qq && apt-get download -qq prometheus; }
		dpkg-deb --fsys-tarfile prometheus_*.deb | tar -x ./usr/bin/promtool
		rm prometheus_*.deb
		touch lfi-unpacked
	)
}

# configure FOLDER MESON_OPTION...
configure() {
	local folder=$1 again=() output
	shift

	if [[ -f $folder/build.ninja ]]; then
		again=(--reconfigure)
		if (($# == 0)) || grep -qsxFe "$*" "$folder/lfi-options"; then
			output=$(ninja -C "$folder" build.ninja 2>&1) || die "$output"
			return
		fi
	fi
	output=$(meson setup "${again[@]}" "$@" "$folder" "$root" 2>&1) || die "$output"
	echo "$*" >"$folder/lfi-options"
}

# compile FOLDER MESON_OPTION...
compile() {
	configure "$@"
	ninja -C "$1" --quiet
}

# The usual build, with its tests, which most suites share.
configure_tests() {
	need_test_packages
	configure "$build" -Dtests=enabled -Dwerror=true
}

compile_tests() {
	configure_tests
	ninja -C "$build" --quiet
}

# run_integration BUILD_FOLDER ARGUMENT...
run_integration() {
	local folder=$1 strictness=()
	shift

	if [[ -n ${LFI_TEST_ALL:-} ]]; then
		need_mpich
		need_impi
		need_promtool
		strictness=(--all)
	fi
	LFI_TEST_BUILD=$folder tests/integration/run "${strictness[@]}" "$@"
}

# on_loopback COMMAND...: left alone, providers pick the machine's outer address.
on_loopback() {
	local isolate=(unshare --map-root-user --net sh -c 'ip link set lo up && exec "$@"' sh)

	"${isolate[@]}" true 2>/dev/null || isolate=()
	"${isolate[@]}" env FI_TCP_IFACE=lo OMPI_MCA_oob_tcp_if_include=lo "$@"
}
