#include "cli/open_mpi.h"

#include <errno.h>
#include <limits.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/executable.h"
#include "cli/message.h"
#include "cli/preload.h"
#include "cli/reach.h"

#define COPY_PREFIX "OMPI_"
#define OURS "LFI_"
#define FOLDER_MARK COPY_PREFIX "OUTPUT_INODE_OF_LFI"
#define AGENT_ARGUMENTS " run " OPEN_MPI_RANK_OPTION
#define NAME_SIZE 256
/* Open MPI splits the agent at spaces, and passes it through a remote shell. */
#define UNSAFE_IN_AGENT " \t\n\"$`\\!"

static bool starts_with(const char *string, const char *prefix)
{
	return strncmp(string, prefix, strlen(prefix)) == 0;
}

/* Gives the variables that start with FROM + LFI_ a twin that starts with TO + LFI_. */
static bool copy_variables(const char *from, const char *to, bool overwrite)
{
	/* By index, as setenv() moves the array. */
	for (size_t i = 0; environ[i]; i++) {
		const char *entry = environ[i], *equals = strchr(entry, '=');
		char name[NAME_SIZE];

		if (!equals || !starts_with(entry, from) ||
		    !starts_with(entry + strlen(from), OURS))
			continue;
		entry += strlen(from);
		snprintf(name, sizeof(name), "%s%.*s", to, (int)(equals - entry), entry);
		if (setenv(name, equals + 1, overwrite))
			return false;
	}
	return true;
}

/*
 * The OMPI_LFI_* copies of an outer `lfi run` would restore a variable that this one has removed.
 */
static void remove_copies(void)
{
	for (size_t i = 0; environ[i];) {
		const char *entry = environ[i];
		char name[NAME_SIZE];

		snprintf(name, sizeof(name), "%.*s", (int)strcspn(entry, "="), entry);
		if (starts_with(name, COPY_PREFIX OURS))
			unsetenv(name);
		i += environ[i] == entry;
	}
}

/* An agent of the user's runs after ours. */
static bool add_agent(const char *variable, const char *self)
{
	const char *present = getenv(variable);
	char *agent;
	bool is_set;

	if (present && strstr(present, AGENT_ARGUMENTS))
		return true;
	if (asprintf(&agent, "%s" AGENT_ARGUMENTS "%s%s", self, present ? " " : "",
		     present ? present : "") < 0)
		return false;
	is_set = setenv(variable, agent, 1) == 0;
	free(agent);
	return is_set;
}

/* A shared folder has the same inode number on every host. Empty if there is no such folder. */
static void mark_folder(const char *folder, char mark[NAME_SIZE])
{
	struct stat status;

	*mark = '\0';
	if (folder && stat(folder, &status) == 0)
		snprintf(mark, NAME_SIZE, "%ju", (uintmax_t)status.st_ino);
}

bool open_mpi_forward(void)
{
	/* The name in Open MPI 4, and that in 5. */
	static const char *const agents[] = { "OMPI_MCA_orte_fork_agent",

					      "PRTE_MCA_odls_base_exec_agent" };
	char self[PATH_MAX], mark[NAME_SIZE];

	if (!realpath("/proc/self/exe", self) || strpbrk(self, UNSAFE_IN_AGENT))
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(agents); i++)
		if (!add_agent(agents[i], self))
			return false;
	remove_copies();
	mark_folder(getenv("LFI_OUTPUT"), mark);
	return copy_variables("", COPY_PREFIX, true) && setenv(FOLDER_MARK, mark, 1) == 0;
}

static void warn_of_unshared_folder(void)
{
	const char *folder = getenv(COPY_PREFIX "LFI_OUTPUT"), *wanted = getenv(FOLDER_MARK);
	const char *local_rank = getenv("OMPI_COMM_WORLD_LOCAL_RANK");
	char mark[NAME_SIZE], host[HOST_NAME_MAX + 1] = "";

	if (!folder || !wanted || !local_rank || strcmp(local_rank, "0") != 0)
		return;
	mark_folder(folder, mark);
	if (strcmp(mark, wanted) == 0)
		return;
	gethostname(host, sizeof(host) - 1);
	tell("warning: host %s does not share %s, so the report will lack its ranks; "
	     "give -o a folder that all hosts share",
	     host, folder);
}

/* As mpirun does: in its --path, in PATH, and in the working folder. */
static const char *find_program(const char *name, char path[PATH_MAX])
{
	if (!strchr(name, '/') &&
	    (executable_find_in(getenv("OMPI_exec_path"), name, path) ||
	     executable_find_in(getenv("PATH"), name, path) || executable_find_in(".", name, path)))
		return path;
	return name;
}

int open_mpi_become_rank(char **command)
{
	char *preload = preload_value();
	char path[PATH_MAX];
	const char *program = find_program(command[0], path);
	const char *rank = getenv("OMPI_COMM_WORLD_RANK");
	/* A variable that the user gave with -x stays. */
	const bool is_ready = preload && setenv("LD_PRELOAD", preload, 1) == 0 &&
			      copy_variables(COPY_PREFIX, "", false) && reach_arrange(program);

	free(preload);
	if (!is_ready) {
		tell("cannot set up the environment of '%s'", command[0]);
		return EXIT_LFI_FAILED;
	}
	warn_of_unshared_folder();
	if (rank && strcmp(rank, "0") == 0)
		reach_warn(program);
	execvp(program, command);
	return executable_failed(command[0], errno);
}
