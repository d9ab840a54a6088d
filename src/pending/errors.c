#include "pending/errors.h"

#include <stdio.h>

#include "pending/queue.h"
#include "pending/waking.h"

static const char injected_text[] = "error injected by lfi";

static uint32_t api_version(const struct object *object)
{
	while (object->parent)
		object = object->parent;
	return object->fid ? ((const struct fid_fabric *)object->fid)->api_version : 0;
}

/* Member by member, since the program's struct is only as long as its API version says. */
static void write_error(struct fi_cq_err_entry *entry, const struct held *held, uint32_t version)
{
	const bool is_cut = held->error == FI_ETRUNC;

	entry->op_context = held->entry.op_context;
	entry->flags = held->entry.flags;
	entry->len = is_cut ? held->entry.len / 2 : 0;
	entry->olen = is_cut ? held->entry.len - entry->len : 0;
	entry->buf = held->entry.buf;
	entry->data = held->entry.data;
	entry->tag = held->entry.tag;
	entry->err = held->error;
	entry->prov_errno = held->error;
	if (version < FI_VERSION(1, 5) || !entry->err_data_size) {
		entry->err_data = NULL;
	} else {
		/* efa's is a string, and programs print it as one whatever its size. */
		if (entry->err_data)
			*(char *)entry->err_data = '\0';
		entry->err_data_size = 0;
	}
	/* src_addr comes next, and older headers lack it. */
	if (version >= FI_VERSION(1, 20))
		memcpy((char *)entry + offsetof(struct fi_cq_err_entry, err_data_size) +
			       sizeof(size_t),
		       &held->source, sizeof(held->source));
}

static void note_real_error(const struct call *call, const struct fi_cq_err_entry *entry)
{
	struct cq_state *cq = call->object->cq;
	struct error_chunk note = {
		.op = call->op,
		.channel = call->channel,
		.error = abs(entry->err), /* shm has some negative */
		.flags = ERROR_IS_LATE | ERROR_HAS_ENTRY,
		.kind = entry->flags & (2 * FI_REMOTE_WRITE - 1),
		.provider_code = entry->prov_errno,
		.tag = entry->tag,
		.length = entry->len,
		.overflow = entry->olen,
	};

	/* Providers leave the tag of a transmit out. */
	if ((entry->flags & FI_TAGGED) && (entry->tag || is_receive(entry->flags)))
		note.flags |= ERROR_HAS_TAG;
	if (entry->prov_errno && abs(entry->prov_errno) != note.error)
		note.flags |= ERROR_HAS_OWN_CODE;
	if (!cq) {
		error_note(&note, NULL);
		return;
	}
	RELAXED_STORE(&cq->injected_error, 0);
	queue_note_real_error(cq, entry, &note);
}

int64_t errors_readerr(struct call *call)
{
	struct fi_cq_err_entry *entry = call->arguments->cq_readerr.buf;
	struct cq_state *cq = call->object->cq;
	struct held error;
	int64_t result = !cq || queue_is_empty(cq) ? 0 : queue_take_error(cq, &error);

	error_note_entry_read();
	if (result == 1) {
		write_error(entry, &error, api_version(call->object));
		RELAXED_STORE(&cq->injected_error, error.error);
		if (!queue_is_empty(cq))
			waking_signal_sleepers(cq);
	}
	if (result)
		return result;
	result = call->through_hooks(call, call->op, call->object, call->arguments);
	/* The program has had the success of such a send, so it fails as an inject does. */
	if (result > 0 && cq && RELAXED_LOAD(&cq->has_own_posts) &&
	    pending_ends_own(entry->op_context, true))
		entry->op_context = NULL;
	if (result > 0)
		note_real_error(call, entry);
	return result;
}

/* A provider would decode lfi's prov_errno as a code of its own. */
int64_t errors_strerror(struct call *call)
{
	const struct cq_strerror_arguments *asked = &call->arguments->cq_strerror;

	if (!asked->prov_errno ||
	    asked->prov_errno != RELAXED_LOAD(&call->object->cq->injected_error))
		return call_provider(call);
	if (!asked->buf || !asked->len)
		return (int64_t)injected_text;
	snprintf(asked->buf, asked->len, "%s", injected_text);
	return (int64_t)asked->buf;
}
