/*
 * Why a job hangs or failed, in a word and a sentence. The library's summary shows it too, so
 * nothing here may call malloc(); see base/heap.h.
 */
#ifndef LFI_OUTPUT_VERDICT_VERDICT_H
#define LFI_OUTPUT_VERDICT_VERDICT_H

#include "output/text/page.h"
#include "output/tree.h"
#include "output/verdict/judgement.h"

/* @job is finished, and outlives @verdict. False, with nothing to free, if memory ran out. */
bool verdict_find(struct job_verdict *verdict, const struct job *job);
/* For one who asks outright: where nothing was found, says what these results cannot show. */
void verdict_admit_limits(struct job_verdict *verdict);
/* Likewise: adds what `validate` found, which is a failure if there is no other cause. */
void verdict_weigh_findings(struct job_verdict *verdict, const struct job *job);
void verdict_free(struct job_verdict *verdict);

/* As `lfi why` spells it: "no-provider". */
const char *verdict_name(enum verdict_kind kind);

/* The summary, and the evidence under it. */
void verdict_print(struct page *page, const struct job_verdict *verdict);
/* That of the page's job, unless it is none, or a failure that print_failures() shows. */
void verdict_print_if_any(struct page *page);

/* The tree of `lfi why --format json`. It is an emit_fn, of a struct job_verdict. */
bool verdict_emit(struct emitter *out, const void *subject);
bool verdict_emit_as(struct emitter *out, const char *key, const struct job_verdict *verdict);

#endif
