/* One object of each kind on the mock provider, opened with calls that the ledger notes. */
#ifndef LFI_TESTS_MOCK_SCENE_H
#define LFI_TESTS_MOCK_SCENE_H

#include "ledger.h"
#include "mock.h"

struct scene {
	struct fi_info *hints, *info;
	struct fid_fabric *fabric;
	struct fid_domain *domain;
	struct fid_ep *ep, *sep, *srx;
	struct fid_pep *pep;
	struct fid_stx *stx;
	struct fid_cq *cq;
	struct fid_cntr *counter;
	struct fid_eq *eq;
	struct fid_av *av;
	struct fid_mr *region;
	struct fid_wait *wait_set;
	struct fid_poll *poll_set;
};

extern struct scene scene;

void scene_open(void);
struct fid_cntr *scene_open_counter(void);

#endif
