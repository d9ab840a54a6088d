#include "cli/executable.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/arch.h"
#include "cli/message.h"

#define MAX_INTERPRETERS 5
#define SCRIPT_LINE_BYTES 256
#define DEFAULT_PATH "/bin:/usr/bin"
/* In libfabric's own code, and still there after strip. */
#define LIBFABRIC_MARK "ofi_hook_noop"

struct bytes {
	const char *start;
	size_t size;
};

bool executable_find_in(const char *folders, const char *name, char path[PATH_MAX])
{
	while (folders && *folders) {
		const size_t length = strcspn(folders, ":");
		struct stat file;

		if (length &&
		    snprintf(path, PATH_MAX, "%.*s/%s", (int)length, folders, name) < PATH_MAX &&
		    stat(path, &file) == 0 && S_ISREG(file.st_mode) && access(path, X_OK) == 0)
			return true;
		folders += length + (folders[length] == ':');
	}
	return false;
}

static void locate(const char *command, char path[PATH_MAX])
{
	const char *folders = getenv("PATH");

	if (strchr(command, '/') ||
	    !executable_find_in(folders ? folders : DEFAULT_PATH, command, path))
		snprintf(path, PATH_MAX, "%s", command);
}

/* Empty unless all of it is there. */
static struct bytes part_of(struct bytes whole, uint64_t offset, uint64_t size)
{
	if (offset > whole.size || size > whole.size - offset)
		return (struct bytes){ "", 0 };
	return (struct bytes){ whole.start + offset, size };
}

static bool read_item(struct bytes table, size_t index, void *item, size_t size)
{
	const struct bytes part = part_of(table, index * size, size);

	memcpy(item, part.start, part.size);
	return part.size;
}

static struct bytes map_file(const char *path)
{
	const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	void *start = MAP_FAILED;
	struct stat status;

	if (file < 0)
		return (struct bytes){ "", 0 };
	if (fstat(file, &status) == 0 && S_ISREG(status.st_mode))
		start = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
	close(file);
	if (start == MAP_FAILED)
		return (struct bytes){ "", 0 };
	return (struct bytes){ start, (size_t)status.st_size };
}

/* Also through `#!/usr/bin/env PROGRAM`, with any options and variables between the two. */
static bool find_interpreter(struct bytes file, char path[PATH_MAX])
{
	char line[SCRIPT_LINE_BYTES] = "", *rest, *word;

	memcpy(line, file.start, file.size < sizeof(line) ? file.size : sizeof(line) - 1);
	line[strcspn(line, "\n")] = '\0';
	word = strncmp(line, "#!", 2) == 0 ? strtok_r(line + 2, " \t", &rest) : NULL;
	if (!word)
		return false;
	snprintf(path, PATH_MAX, "%s", word);
	if (strcmp(basename(path), "env") != 0)
		return true;
	do
		word = strtok_r(NULL, " \t", &rest);
	while (word && (*word == '-' || strchr(word, '=')));
	if (word)
		locate(word, path);
	return true;
}

static uint64_t dynamic_value(struct bytes dynamic, int64_t tag)
{
	Elf64_Dyn entry;

	for (size_t i = 0; read_item(dynamic, i, &entry, sizeof(entry)) && entry.d_tag; i++)
		if (entry.d_tag == tag)
			return entry.d_un.d_val;
	return 0;
}

static void inspect_segments(struct executable *executable, struct bytes file, struct bytes headers)
{
	struct bytes dynamic = { "", 0 };
	bool has_loader = false;
	Elf64_Phdr header;

	for (size_t i = 0; read_item(headers, i, &header, sizeof(header)); i++) {
		const struct bytes segment = part_of(file, header.p_offset, header.p_filesz);

		has_loader |= header.p_type == PT_INTERP;
		if (header.p_type == PT_DYNAMIC)
			dynamic = segment;
		if (header.p_type == PT_LOAD && !(header.p_flags & PF_W) &&
		    memmem(segment.start, segment.size, LIBFABRIC_MARK, sizeof(LIBFABRIC_MARK)))
			executable->holds_libfabric = true;
	}
	/* The dynamic loader has no interpreter either, but it has a soname. */
	if (headers.size && !has_loader && !dynamic_value(dynamic, DT_SONAME))
		executable->obstacle = "linked fully statically";
}

static void inspect_elf(struct executable *executable, struct bytes file)
{
	Elf64_Ehdr header;

	if (!read_item(file, 0, &header, sizeof(header)) ||
	    memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
		return;
	if (header.e_ident[EI_CLASS] != ELFCLASS64)
		executable->obstacle = "not a 64-bit program";
	else if (header.e_machine != ARCH_MACHINE)
		executable->obstacle = "built for another architecture";
	else
		inspect_segments(
			executable, file,
			part_of(file, header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr)));
}

/* The loader ignores LD_PRELOAD only if the exec changes the ids or adds capabilities. */
static const char *privilege_of(const char *path)
{
	const mode_t set_gid = S_ISGID | S_IXGRP;
	struct statvfs mount;
	struct stat file;

	if (stat(path, &file) || (statvfs(path, &mount) == 0 && (mount.f_flag & ST_NOSUID)) ||
	    prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 1)
		return NULL;
	if ((file.st_mode & S_ISUID) && file.st_uid != getuid())
		return "set-uid";
	if ((file.st_mode & set_gid) == set_gid && file.st_gid != getgid())
		return "set-gid";
	if (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0)
		return "given file capabilities";
	return NULL;
}

void executable_inspect(struct executable *executable, const char *command)
{
	bool is_script = true;

	*executable = (struct executable){ .obstacle = NULL };
	locate(command, executable->path);
	for (int depth = 0; is_script && depth <= MAX_INTERPRETERS; depth++) {
		const struct bytes file = map_file(executable->path);

		is_script = find_interpreter(file, executable->path);
		inspect_elf(executable, file);
		if (file.size)
			munmap((void *)file.start, file.size);
	}
	if (!executable->obstacle)
		executable->obstacle = privilege_of(executable->path);
}

int executable_failed(const char *program, int error)
{
	tell("cannot run '%s': %s", program, strerror(error));
	return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}
