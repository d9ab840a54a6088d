#include "results/file.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "results/folder.h"

#define NAME_PART_BYTES 65
#define TEMPORARY_SUFFIX ".part"
#define DIGITS "0123456789"
#define MAX_NAMESAKES 10000
/* Far from the numbers that programs get or choose, and below the usual limit of 1024. */
#define LOWEST_KEPT_FD 900

/* A program chooses its own name, so it may hold anything. */
static void make_name_part(char part[NAME_PART_BYTES], const char *text)
{
	static const char safe[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-";

	snprintf(part, NAME_PART_BYTES, "%s", *text ? text : "_");
	for (char *at = part; *at; at++) {
		if (!strchr(safe, *at) || (at == part && strchr(".-", *at)))
			*at = '_';
	}
}

static int length_without_temporary_suffix(const char *name)
{
	return (int)(strlen(name) - strlen(TEMPORARY_SUFFIX));
}

/*
 * Creating the temporary name with O_EXCL also reserves the final one, so no other process can take
 * that before the rename.
 */
static int create_temporary(int folder, const char *name)
{
	const int fd =
		openat(folder, name, O_RDWR | O_CREAT | O_EXCL | O_NOFOLLOW | O_CLOEXEC, 0600);
	char final[NAME_MAX];
	struct stat other;

	snprintf(final, sizeof(final), "%.*s", length_without_temporary_suffix(name), name);
	if (fd < 0 || fstatat(folder, final, &other, AT_SYMLINK_NOFOLLOW))
		return fd;
	close(fd);
	unlinkat(folder, name, 0);
	errno = EEXIST;
	return -1;
}

/* The name may exist already, after an exec or when a pid is reused. */
static int create_in(int folder, const struct writer_process *process, char *name, size_t size)
{
	char program[NAME_PART_BYTES], host[NAME_PART_BYTES], serial[16] = "";
	int fd = -1;

	make_name_part(program, process->program);
	make_name_part(host, process->host);
	for (int attempt = 1; attempt <= MAX_NAMESAKES; attempt++) {
		snprintf(name, size, "%s.%s.%d%s" RESULT_SUFFIX TEMPORARY_SUFFIX, program, host,
			 getpid(), serial);
		fd = create_temporary(folder, name);
		if (fd >= 0 || errno != EEXIST)
			break;
		snprintf(serial, sizeof(serial), ".%d", attempt);
	}
	return fd;
}

/* Passing the limit would raise SIGXFSZ. */
static bool within_size_limit(size_t size)
{
	struct rlimit limit;

	return getrlimit(RLIMIT_FSIZE, &limit) || size <= limit.rlim_cur;
}

/* Reserving more than there is would fill the disk for a moment, and fail the program's writes. */
static bool exceeds_free_space(int fd, size_t size)
{
	struct statfs disk;

	return !fstatfs(fd, &disk) && disk.f_blocks && size > disk.f_bfree * (uint64_t)disk.f_bsize;
}

/* The blocks are reserved now, since a store to a hole on a full disk is a SIGBUS. */
static void *map_more(struct result_file *file, int fd, size_t size, const char **why)
{
	const off_t offset = (off_t)file->size;
	void *memory = MAP_FAILED;

	if (!within_size_limit(file->size + size)) {
		*why = strerror(EFBIG);
		return NULL;
	}
	do
		errno = exceeds_free_space(fd, size) ? ENOSPC
						     : posix_fallocate(fd, offset, (off_t)size);
	while (errno == EINTR);
	if (!errno)
		memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, offset);
	if (memory == MAP_FAILED) {
		*why = strerror(errno);
		while (ftruncate(fd, offset) && errno == EINTR)
			continue;
		return NULL;
	}
	file->size += size;
	return memory;
}

static void *start(struct result_file *file, int fd, struct result_header *header, size_t size,
		   const char **why)
{
	struct stat identity;

	header->flags |= flock(fd, LOCK_EX) ? 0 : RESULT_LOCKED;
	errno = EFBIG;
	if (!within_size_limit(size) || write(fd, header, sizeof(*header)) != sizeof(*header) ||
	    fstat(fd, &identity)) {
		*why = strerror(errno);
		return NULL;
	}
	file->device = identity.st_dev;
	file->inode = identity.st_ino;
	return map_more(file, fd, size, why);
}

/* After setuid() or chroot(), or while no descriptor is free, the file cannot be opened again. */
static void keep_open(struct result_file *file, int fd)
{
	const int kept = fcntl(fd, F_DUPFD_CLOEXEC, LOWEST_KEPT_FD);

	file->kept_fd = kept < 0 ? 0 : kept;
}

/* valgrind 3.19 aborts when it joins two mappings of a file that was renamed between them. */
static void keep_apart(char *end)
{
	(void)mmap(end, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

void *file_create(struct result_file *file, const struct writer_process *process,
		  struct result_header header, size_t size, const char **why)
{
	const int folder = folder_open(process->folder, why);
	void *memory = NULL;
	char name[NAME_MAX];
	int fd;

	if (folder < 0)
		return NULL;
	fd = create_in(folder, process, name, sizeof(name));
	if (fd < 0) {
		*why = strerror(errno);
	} else {
		snprintf(file->path, sizeof(file->path), "%s/%s", process->folder, name);
		memory = start(file, fd, &header, size, why);
		file->is_temporary = memory;
		if (memory) {
			keep_open(file, fd);
			keep_apart((char *)memory + size);
		} else {
			unlinkat(folder, name, 0);
		}
		close(fd);
	}
	close(folder);
	return memory;
}

const char *file_rename_to_final(struct result_file *file)
{
	char final[PATH_MAX];

	if (!file->is_temporary)
		return NULL;
	snprintf(final, sizeof(final), "%.*s", length_without_temporary_suffix(file->path),
		 file->path);
	if (rename(file->path, final))
		return strerror(errno);
	memcpy(file->path, final, sizeof(final));
	file->is_temporary = false;
	return NULL;
}

static bool is_the_file(const struct result_file *file, int fd)
{
	struct stat identity;

	return !fstat(fd, &identity) && identity.st_dev == file->device &&
	       identity.st_ino == file->inode;
}

static bool is_kept_open(const struct result_file *file)
{
	return file->kept_fd && is_the_file(file, file->kept_fd);
}

void *file_extend(struct result_file *file, size_t size, const char **why)
{
	void *memory = NULL;
	int fd;

	if (is_kept_open(file))
		return map_more(file, file->kept_fd, size, why);
	fd = open(file->path, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0) {
		*why = strerror(errno);
		return NULL;
	}
	if (is_the_file(file, fd)) {
		keep_open(file, fd);
		memory = map_more(file, fd, size, why);
	} else {
		*why = "another file has taken its place";
	}
	close(fd);
	return memory;
}

void file_forget(struct result_file *file)
{
	if (is_kept_open(file))
		close(file->kept_fd);
	file->kept_fd = 0;
}

/* Programs and hosts may have dots and digits in their names, so each place is tried. */
pid_t file_temporary_pid(const char *name)
{
	char own[HOST_NAME_MAX + 1] = "", host[NAME_PART_BYTES];
	size_t length;

	gethostname(own, sizeof(own) - 1);
	make_name_part(host, own);
	length = strlen(host);
	for (const char *dot = strchr(name, '.'); dot; dot = strchr(dot + 1, '.')) {
		char *rest;
		long pid;

		if (strncmp(dot + 1, host, length) != 0 || dot[1 + length] != '.')
			continue;
		pid = strtol(dot + 2 + length, &rest, 10);
		if (*rest == '.' && strspn(rest + 1, DIGITS))
			rest += 1 + strspn(rest + 1, DIGITS);
		if (pid > 0 && pid <= INT_MAX && !strcmp(rest, RESULT_SUFFIX TEMPORARY_SUFFIX))
			return (pid_t)pid;
	}
	return 0;
}
