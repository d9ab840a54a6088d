/* Checks the values of the keys that select processes, objects and ops. */
#ifndef LFI_RULES_SELECTOR_KEYS_H
#define LFI_RULES_SELECTOR_KEYS_H

#include "rules/assign.h"

key_parser parse_program_key, parse_provider_key, parse_endpoint_key, parse_ops_key;
key_parser parse_rank_key, parse_host_key, parse_domain_key, parse_cmdline_key, parse_env_key;
key_parser parse_address_key;

#endif
