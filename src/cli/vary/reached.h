/* How much of one run's traffic the varied rule reached. */
#ifndef LFI_CLI_VARY_REACHED_H
#define LFI_CLI_VARY_REACHED_H

#include "actions/rule.h"
#include "cli/vary/study.h"

/* It follows the user's rules, and sees the transfers that they do not select. */
#define COUNTING_RULE "* * * send,rma,atomic,collective count by=peer name=lfi-vary-transfers"

bool rule_selects_only_transmits(const struct rule *rule);

/* Adds the counts of @job to @point. The study keeps the warnings of the run that had most. */
void reached_add(struct study *study, struct point *point, const struct job *job);
/* After the last run: warns if the rule reached nothing. */
void reached_conclude(struct study *study);

#endif
