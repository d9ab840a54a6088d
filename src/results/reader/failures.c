#include "results/reader/failures.h"

#include <rdma/fabric.h>
#include <rdma/fi_errno.h>

#include "results/reader/array.h"

#define MOST_READERS 64

static bool may_have_posted(const struct process_op *op, const struct process_error *error)
{
	static const uint64_t families[] = { [FAMILY_msg] = FI_MSG,
					     [FAMILY_tagged] = FI_TAGGED,
					     [FAMILY_rma] = FI_RMA,
					     [FAMILY_atomic] = FI_ATOMIC };
	const uint64_t kind = error->first.kind;
	const uint32_t traits = (kind & FI_SEND ? OP_SEND : 0) | (kind & FI_RECV ? OP_RECV : 0) |
				(kind & FI_READ ? OP_READ : 0) | (kind & FI_WRITE ? OP_WRITE : 0);

	if (!op->info || !op->outcomes.ok || compare_channels(&op->channel, &error->channel) ||
	    op->info->family >= ARRAY_SIZE(families) || !(op->info->traits & traits))
		return false;
	/* Only that call can probe. */
	if (error->first.error == FI_ENOMSG && (kind & FI_TAGGED))
		return op->info == &op_infos[OP_tagged_recvmsg];
	/* Some providers set FI_MSG beside FI_TAGGED. */
	return families[op->info->family] & (kind & FI_TAGGED ? FI_TAGGED : kind);
}

/* Without `track`, the flags of an error entry are all that tells which op it belongs to. */
static void infer_op(const struct process *process, struct process_error *error)
{
	const struct process_op *likeliest = NULL;

	for (const struct process_op *op = process->ops;
	     op < ARRAY_END(process->ops, process->op_count); op++) {
		if (!may_have_posted(op, error))
			continue;
		error->is_op_guessed = likeliest;
		if (!likeliest || op->outcomes.ok > likeliest->outcomes.ok)
			likeliest = op;
	}
	if (likeliest) {
		error->op = likeliest->name;
		error->info = likeliest->info;
	}
}

static uint64_t cancels_of(const struct process *process)
{
	uint64_t count = 0;

	for (size_t i = 0; i < process->op_count; i++)
		if (process->ops[i].info == &op_infos[OP_setup_cancel])
			count += process->ops[i].outcomes.ok;
	return count;
}

/* The kinds of post, of FI_READ to FI_SEND, that a late error may be of. */
static uint64_t kinds_of(const struct process_error *error)
{
	const uint32_t traits = error->info ? error->info->traits : 0;

	return error->first.kind | (traits & OP_SEND ? FI_SEND : 0) |
	       (traits & OP_RECV ? FI_RECV : 0) | (traits & OP_READ ? FI_READ : 0) |
	       (traits & OP_WRITE ? FI_WRITE : 0);
}

static uint64_t late_errors_of(const struct process *process, uint64_t kinds)
{
	uint64_t count = 0;

	for (size_t i = 0; i < process->error_count; i++) {
		const struct process_error *error = &process->errors[i];

		if ((error->first.flags & ERROR_IS_LATE) && (kinds_of(error) & kinds))
			count += error->first.count;
	}
	return count;
}

/* Each thread of a live or killed process may have been just about to read one. */
static bool was_left_unread(const struct process *process, const struct process_error *error)
{
	if (error->info == &op_infos[OP_cntr_wait])
		return !late_errors_of(process, UINT64_MAX);
	return error->first.unread > (process->state == PROCESS_EXITED ? 0 : MOST_READERS);
}

static bool is_query(enum op op, int32_t error)
{
	switch (op) {
	case OP_getinfo:
		return error == FI_ENODATA;
	case OP_setup_query_atomic:
	case OP_setup_query_collective:
	case OP_setup_writevalid:
	case OP_setup_readwritevalid:
	case OP_setup_compwritevalid:
	case OP_setup_getopt:
		return true;
	case OP_setup_control:
	case OP_setup_setopt:
	case OP_setup_ops_open:
	case OP_setup_ops_set:
		return error == FI_ENOSYS || error == FI_ENOPROTOOPT || error == FI_EOPNOTSUPP ||
		       error == FI_ETOOSMALL;
	case OP_cm_getname:
	case OP_cm_getpeer:
	case OP_av_lookup:
		return error == FI_ETOOSMALL;
	default:
		return false;
	}
}

/* A connection that ends cancels its receives, whether its peer left in good order or died. */
static enum error_answer answer_to_post(const struct process *process,
					const struct process_error *error)
{
	const bool transmits = (kinds_of(error) & (FI_SEND | FI_READ | FI_WRITE)) ||
			       (error->info->traits & OP_COLLECTIVE);
	const bool has_own_code = error->first.flags & ERROR_HAS_OWN_CODE;

	if (error->first.error == FI_ENOMSG && !transmits)
		return ANSWER_NO_MESSAGE;
	if (error->first.error != FI_ECANCELED)
		return ANSWER_FAILURE;
	if (!transmits)
		return has_own_code ? ANSWER_DISCONNECTED : ANSWER_CANCELLED;
	return !has_own_code && error->first.count <= cancels_of(process) ? ANSWER_CANCELLED
									  : ANSWER_FAILURE;
}

static enum error_answer answer_of(const struct process *process, const struct process_error *error)
{
	const int32_t code = error->first.error;
	enum op op;

	if (!error->info || (error->first.flags & ERROR_IS_INJECTED))
		return ANSWER_FAILURE;
	op = (enum op)(error->info - op_infos);
	if ((error->first.flags & ERROR_IS_LATE) || (error->info->traits & OP_RECV))
		return answer_to_post(process, error);
	if (code == FI_EAVAIL)
		return was_left_unread(process, error) ? ANSWER_FAILURE : ANSWER_NOTICE;
	if (op_blocks(op) && (code == FI_ETIMEDOUT || code == FI_EINTR || code == FI_ECANCELED))
		return ANSWER_WAIT_ENDED;
	if (op == OP_setup_cancel && code == FI_ENOENT)
		return ANSWER_CANCELLED;
	return is_query(op, code) || op >= FIRST_MEMORY_OP ? ANSWER_QUERY : ANSWER_FAILURE;
}

static void add_to_op(struct process *process, const struct process_error *error)
{
	const struct error_chunk *first = &error->first;

	for (struct process_op *op = process->ops; op < ARRAY_END(process->ops, process->op_count);
	     op++) {
		struct outcomes *sum = &op->outcomes;

		if (!error_is_of(error, op))
			continue;
		if (first->flags & ERROR_AT_ARRIVAL)
			sum->injected += first->count;
		if ((first->flags & ERROR_IS_LATE) && error->answer == ANSWER_FAILURE)
			sum->failures += first->count;
		else if (!(first->flags & ERROR_IS_LATE) && error->answer != ANSWER_FAILURE)
			sum->failures = less_or_zero(sum->failures, first->count);
	}
}

/* A counter only counts its errors. Those that came through a CQ too are named there. */
static bool add_counted_errors(struct process *process)
{
	for (size_t i = 0; i < process->counter_count; i++) {
		const struct process_counter *counter = &process->counters[i];
		const uint64_t count = less_or_zero(counter->seen.errors,
						    late_errors_of(process, counter->seen.kinds));
		struct process_error *added =
			count ? ARRAY_APPEND(process->errors, process->error_count) : NULL;

		if (added)
			*added = (struct process_error){ .op = op_infos[OP_cntr_readerr].name,
							 .channel = counter->channel,
							 .peer.fi_addr = NO_FI_ADDR,
							 .first = { .count = count,
								    .time_ns = UINT64_MAX } };
		else if (count)
			return false;
	}
	return true;
}

static int compare_errors(const void *left, const void *right)
{
	const struct process_error *a = left, *b = right;
	const int order = compare_error_kinds(a, b) ?: compare_channels(&a->channel, &b->channel);

	return order ? order : COMPARE(a->first.time_ns, b->first.time_ns);
}

static void merge_like(struct process *process)
{
	size_t kept = 0;

	array_sort(process->errors, process->error_count, sizeof(*process->errors), compare_errors);
	for (size_t i = 0; i < process->error_count; i++) {
		struct process_error *last = kept ? &process->errors[kept - 1] : NULL;
		const struct process_error *error = &process->errors[i];

		if (last && !compare_error_kinds(last, error) &&
		    !compare_channels(&last->channel, &error->channel))
			last->first.count += error->first.count;
		else
			process->errors[kept++] = *error;
	}
	process->error_count = kept;
}

bool process_judge_errors(struct process *process)
{
	for (size_t i = 0; i < process->op_count; i++)
		process->ops[i].outcomes.failures = process->ops[i].outcomes.errors;
	for (size_t i = 0; i < process->error_count; i++) {
		struct process_error *error = &process->errors[i];

		if (error->first.kind)
			infer_op(process, error);
		error->answer = answer_of(process, error);
		add_to_op(process, error);
	}
	if (!add_counted_errors(process))
		return false;
	merge_like(process);
	return true;
}
