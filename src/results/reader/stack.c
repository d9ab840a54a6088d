/* Finds in a stack the call of the communication library, and its caller. */
#include "results/reader/stack.h"

#include <string.h>

#include "base/text.h"
#include "results/reader/array.h"
#include "results/reader/set.h"

#define NAME_SIZE 512

struct site_search {
	struct job *job;
	const struct job_stack *stack;
	uint64_t ran_ns;
};

/* A function in a stack. */
struct stack_place {
	size_t frame;
	size_t inlined; /* in that frame's location */
};

static const struct location *location_at(const struct site_search *search, size_t index)
{
	static const struct location unknown;
	const struct stack_frame *frame = &search->stack->frames[index];

	if (!search->job->locate || index >= search->stack->frame_count ||
	    frame->module->kind == MODULE_LIBFABRIC)
		return &unknown;
	return search->job->locate(&(struct code_address){
		frame->module->path, frame->address, frame->module->build_id,
		frame->module->build_id_size, search->ran_ns });
}

static struct source_frame source_at(const struct site_search *search, struct stack_place place)
{
	const struct location *location = location_at(search, place.frame);

	return location->frame_count ? location->frames[place.inlined] : (struct source_frame){ 0 };
}

static struct stack_place caller_of(const struct site_search *search, struct stack_place place)
{
	if (++place.inlined < location_at(search, place.frame)->frame_count)
		return place;
	return (struct stack_place){ place.frame + 1, 0 };
}

/* The one that was called, not those that are inlined in it. */
static const char *function_at(const struct site_search *search, size_t index)
{
	const struct location *location = location_at(search, index);

	return location->frame_count ? location->frames[location->frame_count - 1].function : NULL;
}

static struct stack_place leave_libfabric(const struct site_search *search)
{
	struct stack_place place = { 0 };

	for (; place.frame < search->stack->frame_count; place = caller_of(search, place)) {
		const struct source_frame source = source_at(search, place);

		if (!frame_is_of_libfabric(search->stack->frames[place.frame].module->path,
					   &source))
			break;
	}
	return place;
}

/*
 * These two give the frame after the library's outermost, or @first if there is no library. What
 * lies beyond a frame of the program only called the program back.
 */
static size_t leave_shared_library(const struct job_stack *stack, size_t first)
{
	size_t end = first;

	for (size_t i = first; i < stack->frame_count; i++) {
		const struct job_module *module = stack->frames[i].module;

		if (module->kind == MODULE_PROGRAM)
			break;
		if (module->kind == MODULE_COMMUNICATION || module == stack->frames[first].module)
			end = i + 1;
	}
	return end;
}

static size_t leave_linked_library(const struct site_search *search, size_t first)
{
	const struct job_stack *stack = search->stack;
	char api[API_NAME_SIZE] = "", name[API_NAME_SIZE];
	size_t end = first;

	for (size_t i = first; i < stack->frame_count; i++) {
		const char *function, *callee;

		if (stack->frames[i].module != stack->frames[first].module)
			continue;
		callee = location_at(search, i)->callee;
		if (callee && is_reserved_api(callee))
			end = i;
		function = function_at(search, i);
		/* A program's own Fortran may start with mpi_ too, so a binding has to match. */
		if (function && standard_api_name(function, name) &&
		    (is_reserved_api(function) || strcmp(name, api) == 0)) {
			memcpy(api, name, sizeof(api));
			end = i + 1;
		}
	}
	return end;
}

static void add_offset(struct text *text, const struct stack_frame *frame)
{
	text_add(text, basename(frame->module->path));
	text_add(text, "+");
	text_add_hex(text, frame->address - 1);
}

/* After a tail call the library's entry has no frame, but the caller's instruction names it. */
static const char *name_api(const struct site_search *search, size_t first, size_t end)
{
	const struct location *caller = location_at(search, end);
	const char *function;
	char name[NAME_SIZE];
	struct text text = TEXT_IN(name);

	if (caller->callee && (!caller->is_callee_own || is_reserved_api(caller->callee)) &&
	    standard_api_name(caller->callee, name))
		return job_string(search->job, name);
	for (size_t i = end; i > first; i--) {
		function = function_at(search, i - 1);
		if (function && standard_api_name(function, name))
			return job_string(search->job, name);
	}
	function = caller->callee && !caller->is_callee_own ? caller->callee
							    : function_at(search, end - 1);
	if (function)
		text_add_bytes(&text, function, strcspn(function + 1, "(") + 1);
	else
		add_offset(&text, &search->stack->frames[end - 1]);
	return job_string(search->job, text_string(&text));
}

/* MPI's C++ bindings are inline functions. */
static struct stack_place leave_bindings(const struct site_search *search, struct stack_place place)
{
	for (;; place = caller_of(search, place)) {
		const char *function = source_at(search, place).function;

		if (!function || strncmp(function, "MPI::", strlen("MPI::")) != 0)
			return place;
	}
}

static void name_caller(const struct site_search *search, struct stack_place place,
			struct call_site *site)
{
	const struct stack_frame *frame = &search->stack->frames[place.frame];
	const struct source_frame source = source_at(search, place);
	const struct location *location = location_at(search, place.frame);
	char buffer[3 * NAME_SIZE];
	struct text text = TEXT_IN(buffer);
	size_t start;

	/* It called a function of its own, which ended in a jump to the library. */
	if (location->is_callee_own && location->callee && !place.inlined &&
	    (!place.frame || frame[-1].module != frame->module)) {
		text_add_bytes(&text, location->callee, strnlen(location->callee, NAME_SIZE));
		text_add(&text, ", called by ");
	}
	if (source.function) {
		site->function = job_string(search->job, source.function);
		text_add_bytes(&text, source.function, strnlen(source.function, NAME_SIZE));
		text_add(&text, " (");
	}
	start = text.length;
	if (source.file) {
		text_add(&text, basename(source.file));
		text_add(&text, ":");
		text_add_decimal(&text, source.line);
		site->source = job_string(search->job, text_string(&text) + start);
	} else {
		add_offset(&text, frame);
	}
	text_add(&text, source.function ? ")" : "");
	site->place = job_string(search->job, text_string(&text));
	site->object = job_string(search->job, basename(frame->module->path));
}

static bool is_of(const struct stack_frame *frame, const char *library)
{
	return !strncmp(basename(frame->module->path), library, strlen(library));
}

/* Whether @caller is the start of a thread that MPI has made for itself. */
static bool starts_mpi_thread(const struct stack_frame *caller)
{
	return is_of(caller - 1, "libmpi") &&
	       (is_of(caller, "libc.") || is_of(caller, "libpthread"));
}

static struct call_site find_site(const struct site_search *search)
{
	const struct job_stack *stack = search->stack;
	struct stack_place place = leave_libfabric(search);
	const size_t first = place.frame;
	struct call_site site = { .api = stack->op };
	size_t end = leave_shared_library(stack, first);

	if (end == first)
		end = leave_linked_library(search, first);
	if (end > first) {
		site.api = name_api(search, first, end);
		site.is_of_library = true;
		place = leave_bindings(search, (struct stack_place){ end, 0 });
	}
	if (place.frame < stack->frame_count) {
		name_caller(search, place, &site);
		site.is_background = end > first && starts_mpi_thread(&stack->frames[place.frame]);
	} else {
		site.object = job_string(search->job, "");
		site.place = job_string(search->job, "an unknown caller");
	}
	return site;
}

static int compare_site_keys(const void *a, const void *b)
{
	return compare_sites(a, b);
}

const struct call_site *stack_site(struct job *job, struct job_stack *stack,
				   const struct process *process)
{
	struct call_site site;

	if (stack->site)
		return stack->site;
	site = find_site(&(struct site_search){ job, stack, process->opened_ns });
	if (site.api && site.object && site.place)
		stack->site =
			set_find(job->site_set, &site, compare_site_keys)
				?: set_add(&job->site_set, &site, sizeof(site), compare_site_keys);
	return stack->site;
}

static bool name_frames(const struct site_search *search, struct named_call *call)
{
	const struct job_stack *stack = search->stack;
	struct stack_place place = leave_libfabric(search);

	/* Without optimisation, a single frame is an inline function of libfabric's headers. */
	if (place.frame == stack->frame_count)
		place = (struct stack_place){ 0 };
	for (; place.frame < stack->frame_count && call->frame_count < MAX_NAMED_FRAMES;
	     place = caller_of(search, place)) {
		struct call_site *frame = &call->frames[call->frame_count];

		/* How the C library starts a program or a thread says nothing of the call. */
		if (call->frame_count && is_of(&stack->frames[place.frame], "libc."))
			continue;
		name_caller(search, place, frame);
		if (!frame->place || !frame->object)
			return false;
		call->frame_count++;
		if (frame->function && strcmp(frame->function, "main") == 0)
			break;
	}
	return true;
}

/* Equal strings are one pointer. */
static int compare_calls(const void *left, const void *right)
{
	const struct named_call *a = left, *b = right;
	int order = COMPARE((uintptr_t)a->op, (uintptr_t)b->op) ?: compare_sites(a->site, b->site)
			    ?: COMPARE(a->frame_count, b->frame_count);

	for (size_t i = 0; !order && i < a->frame_count; i++)
		order = COMPARE((uintptr_t)a->frames[i].place, (uintptr_t)b->frames[i].place)
				?: COMPARE((uintptr_t)a->frames[i].object,
					   (uintptr_t)b->frames[i].object);
	return order;
}

const struct named_call *stack_call(struct job *job, struct job_stack *stack,
				    const struct process *process)
{
	struct named_call call = { .op = strcmp(stack->op, UNKNOWN_OP) ? stack->op : NULL,
				   .site = stack_site(job, stack, process) };

	if (!stack->call && call.site &&
	    name_frames(&(struct site_search){ job, stack, process->opened_ns }, &call))
		stack->call =
			set_find(job->call_set, &call, compare_calls)
				?: set_add(&job->call_set, &call, sizeof(call), compare_calls);
	return stack->call;
}
