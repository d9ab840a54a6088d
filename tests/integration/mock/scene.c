#include "scene.h"

#include <string.h>

struct scene scene;

struct fid_cntr *scene_open_counter(void)
{
	struct fid_cntr *counter;

	MUST(fi_cntr_open, scene.domain, &(struct fi_cntr_attr){ 0 }, &counter, NULL);
	return counter;
}

/* Through their slots, because the 2.x headers deprecate the functions. */
static void open_sets(void)
{
	CHECK(tally_add(ledger_tally("fi_wait_open"),
			scene.fabric->ops->wait_open(scene.fabric, NULL, &scene.wait_set), 0));
	CHECK(tally_add(ledger_tally("fi_poll_open"),
			scene.domain->ops->poll_open(scene.domain, NULL, &scene.poll_set), 0));
}

void scene_open(void)
{
	scene.hints = fi_allocinfo();
	if (!scene.hints)
		die("out of memory");
	scene.hints->fabric_attr->prov_name = strdup("mock");
	MUST(fi_getinfo, USUAL_API, NULL, NULL, 0, scene.hints, &scene.info);
	MUST(fi_fabric, scene.info->fabric_attr, &scene.fabric, NULL);
	MUST(fi_domain, scene.fabric, scene.info, &scene.domain, NULL);
	MUST(fi_passive_ep, scene.fabric, scene.info, &scene.pep, NULL);
	MUST(fi_eq_open, scene.fabric, &(struct fi_eq_attr){ 0 }, &scene.eq, NULL);
	MUST(fi_endpoint, scene.domain, scene.info, &scene.ep, NULL);
	MUST(fi_scalable_ep, scene.domain, scene.info, &scene.sep, NULL);
	MUST(fi_srx_context, scene.domain, scene.info->rx_attr, &scene.srx, NULL);
	MUST(fi_stx_context, scene.domain, scene.info->tx_attr, &scene.stx, NULL);
	MUST(fi_cq_open, scene.domain, &(struct fi_cq_attr){ 0 }, &scene.cq, NULL);
	MUST(fi_av_open, scene.domain, &(struct fi_av_attr){ 0 }, &scene.av, NULL);
	MUST(fi_mr_reg, scene.domain, NULL, 0, 0, 0, 0, 0, &scene.region, NULL);
	scene.counter = scene_open_counter();
	open_sets();
}
