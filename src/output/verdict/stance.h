/* What each process is doing, by its own threads alone. */
#ifndef LFI_OUTPUT_VERDICT_STANCE_H
#define LFI_OUTPUT_VERDICT_STANCE_H

#include "output/verdict/waits.h"

/* @waits has a zeroed party for each process of @job. Returns whether any waits. */
bool stances_find(struct waits *waits, const struct job *job);

bool process_is_profiled(const struct process *process);
bool party_is_in_collective(const struct party *party);
bool party_awaits_own_posts(const struct party *party);
bool party_waits_on_counter(const struct party *party);
/* The first rule with @action that has fired in @process, or NULL. */
const struct process_rule *fired_rule(const struct process *process, const char *action);
/* The `kill` rule that ended @process, or NULL. */
const struct process_rule *killer_of(const struct process *process);

#endif
