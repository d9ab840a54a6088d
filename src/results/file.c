#include "results/file.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "results/folder.h"
#include "results/proc.h"

#define NAME_PART_BYTES 65
#define DRAFT_SUFFIX ".part"
#define MAX_NAMESAKES 10000

size_t file_read_small(const char *path, char *buffer, size_t size)
{
	const int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t length = 0;

	if (fd >= 0) {
		length = read(fd, buffer, size - 1);
		close(fd);
	}
	if (length < 0)
		length = 0;
	buffer[length] = '\0';
	return (size_t)length;
}

static uint64_t own_start_ticks(void)
{
	struct proc_stat stat;

	proc_read_stat(PROC_SELF, &stat);
	return stat.start_ticks;
}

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

static int length_without_draft_suffix(const char *name)
{
	return (int)(strlen(name) - strlen(DRAFT_SUFFIX));
}

/* Whoever holds a draft's name is the only one who can take the final one. */
static int create_draft(int folder, const char *name)
{
	const int fd =
		openat(folder, name, O_RDWR | O_CREAT | O_EXCL | O_NOFOLLOW | O_CLOEXEC, 0600);
	char final[NAME_MAX];
	struct stat other;

	snprintf(final, sizeof(final), "%.*s", length_without_draft_suffix(name), name);
	if (fd < 0 || fstatat(folder, final, &other, AT_SYMLINK_NOFOLLOW))
		return fd;
	close(fd);
	unlinkat(folder, name, 0);
	errno = EEXIST;
	return -1;
}

/* A name is taken after an exec, or when a pid comes round again. */
static int create_in(int folder, const struct writer_process *process, char *name, size_t size)
{
	char program[NAME_PART_BYTES], host[NAME_PART_BYTES], serial[16] = "";
	int fd = -1;

	make_name_part(program, process->program);
	make_name_part(host, process->host);
	for (int attempt = 1; attempt <= MAX_NAMESAKES; attempt++) {
		snprintf(name, size, "%s.%s.%d%s" RESULT_SUFFIX DRAFT_SUFFIX, program, host,
			 getpid(), serial);
		fd = create_draft(folder, name);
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

/* The blocks are reserved now, since a store to a hole on a full disk is a SIGBUS. */
static void *map_more(struct result_file *file, int fd, size_t size, const char **why)
{
	const off_t offset = (off_t)file->size;
	void *memory = MAP_FAILED;

	do {
		errno = within_size_limit(file->size + size)
				? posix_fallocate(fd, offset, (off_t)size)
				: EFBIG;
	} while (errno == EINTR);
	if (!errno)
		memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, offset);
	if (memory == MAP_FAILED) {
		*why = strerror(errno);
		return NULL;
	}
	file->size += size;
	return memory;
}

static struct result_header *start(struct result_file *file, int fd,
				   const struct writer_process *process, size_t size,
				   const char **why)
{
	const struct result_header header = {
		.magic = RESULT_MAGIC,
		.byte_order = RESULT_BYTE_ORDER,
		.version = RESULT_VERSION,
		.header_size = sizeof(header),
		.flags = (flock(fd, LOCK_EX) ? 0 : RESULT_LOCKED) |
			 (process->is_picked ? RESULT_PICKED : 0),
		.used = sizeof(header),
		.size = sizeof(header),
		.pid = getpid(),
		.rank = process->rank,
		.start_ticks = own_start_ticks(),
		.opened_ns = clock_wall(),
		.job_size = process->job_size,
	};
	struct stat identity;

	errno = EFBIG;
	if (!within_size_limit(size) || write(fd, &header, sizeof(header)) != sizeof(header) ||
	    fstat(fd, &identity)) {
		*why = strerror(errno);
		return NULL;
	}
	file->device = identity.st_dev;
	file->inode = identity.st_ino;
	file->size = 0;
	return map_more(file, fd, size, why);
}

struct result_header *file_create(struct result_file *file, const struct writer_process *process,
				  size_t size, const char **why)
{
	const int folder = folder_open(process->folder, why);
	struct result_header *header = NULL;
	char name[NAME_MAX];
	int fd;

	if (folder < 0)
		return NULL;
	fd = create_in(folder, process, name, sizeof(name));
	if (fd < 0) {
		*why = strerror(errno);
	} else {
		snprintf(file->path, sizeof(file->path), "%s/%s", process->folder, name);
		header = start(file, fd, process, size, why);
		if (!header)
			unlinkat(folder, name, 0);
		close(fd);
	}
	close(folder);
	return header;
}

const char *file_reveal(struct result_file *file)
{
	char final[PATH_MAX];

	snprintf(final, sizeof(final), "%.*s", length_without_draft_suffix(file->path), file->path);
	if (rename(file->path, final))
		return strerror(errno);
	memcpy(file->path, final, sizeof(final));
	return NULL;
}

void *file_extend(struct result_file *file, size_t size, const char **why)
{
	const int fd = open(file->path, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	struct stat identity;
	void *memory = NULL;

	if (fd < 0) {
		*why = strerror(errno);
		return NULL;
	}
	if (fstat(fd, &identity) || identity.st_dev != file->device ||
	    identity.st_ino != file->inode)
		*why = "another file has taken its place";
	else
		memory = map_more(file, fd, size, why);
	close(fd);
	return memory;
}
