#include "results/reader/libraries.h"

#include <string.h>
#include <strings.h>

#include "base/macros.h"
#include "base/text.h"

/* How the names of their files start. */
static const char *const communication_libraries[] = {
	/* MPI, and what Open MPI loads */
	"libmpi.",
	"libmpi_",
	"libmpich",
	"libmpifort",
	"libmpicxx",
	"libmpiwrapper",
	"libopen-pal",
	"libopen-rte",
	"libmca_",
	"mca_",
	/* OpenSHMEM and other PGAS runtimes */
	"liboshmem",
	"libsma.",
	"libshmem",
	"libnvshmem",
	"nvshmem_",
	"libgasnet",
	"libcaf_",
	/* Collectives */
	"libnccl",
	"librccl",
	"libccl.",
	/* Mercury, and Margo on top of it */
	"libna.",
	"libna_",
	"libmercury",
	"libmargo",
};

static bool starts_with(const char *string, const char *start)
{
	return strncmp(string, start, strlen(start)) == 0;
}

enum module_kind module_kind_of(const char *path)
{
	const char *name = basename(path), *suffix = strstr(name, ".so");

	if (!suffix || (suffix[3] && suffix[3] != '.'))
		return MODULE_PROGRAM;
	if (starts_with(name, "libfabric.so") || strstr(name, "-fi.so"))
		return MODULE_LIBFABRIC;
	for (size_t i = 0; i < ARRAY_SIZE(communication_libraries); i++)
		if (starts_with(name, communication_libraries[i]))
			return MODULE_COMMUNICATION;
	return MODULE_OTHER;
}

bool frame_is_of_libfabric(const char *path, const struct source_frame *source)
{
	return module_kind_of(path) == MODULE_LIBFABRIC ||
	       (source->function && starts_with(source->function, "fi_") &&
		(!source->file || strstr(source->file, "rdma/")));
}

bool is_reserved_api(const char *function)
{
	function += *function == 'P' || *function == 'p';
	return starts_with(function, "MPI_") || starts_with(function, "MPIX_") ||
	       (starts_with(function, "shmem_") && !starts_with(function, "shmem_internal_") &&
		!starts_with(function, "shmem_transport_"));
}

/* Without what Fortran's compilers and bindings append. */
static size_t stem_length(const char *name)
{
	static const char *const suffixes[] = {
		"_", "_", "_large", "_f08ts", "_f08", "_fts", "_f"
	};
	size_t length = strlen(name);

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		const size_t size = strlen(suffixes[i]);

		if (length > size && strncmp(name + length - size, suffixes[i], size) == 0)
			length -= size;
	}
	return length;
}

/* toupper() and tolower() depend on the locale. */
static char in_case(char letter, bool is_upper)
{
	const int lower = letter | ('a' - 'A');

	if (lower < 'a' || lower > 'z')
		return letter;
	return (char)(is_upper ? lower - ('a' - 'A') : lower);
}

bool standard_api_name(const char *function, char name[API_NAME_SIZE])
{
	const bool is_open_mpi_fortran =
		starts_with(function, "ompi_") && stem_length(function) < strlen(function);
	const char *bare = function + (*function == 'P' || *function == 'p' || is_open_mpi_fortran);
	const char *rest = strchr(bare, '_');
	const bool is_mpi = strncasecmp(bare, "mpi_", 4) == 0 || starts_with(bare, "MPIX_");
	struct text text = { .start = name, .capacity = API_NAME_SIZE - 1 };

	if (!rest || !(is_mpi || is_reserved_api(bare)))
		return false;
	text_add_bytes(&text, bare, stem_length(bare));
	text_string(&text);
	for (size_t i = 0; is_mpi && i < text.length; i++)
		name[i] = in_case(name[i], bare + i <= rest + 1);
	return true;
}
