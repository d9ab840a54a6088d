/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * lfi's consumer API: your own code in the path of libfabric calls. See lfi_register(3).
 *
 * Order. A call passes lfi's rules (count, log, faults), then each consumer's hook in order of
 * registration, then the provider. A consumer sees the fabrics that are opened after it registered,
 * and all that is opened on them.
 *
 * Threads. Any thread may call the functions below at any time, from a constructor too, but not
 * from a signal handler. A hook runs on the thread that made the call, and lfi holds no lock
 * meanwhile: hooks run at once on as many threads as the program uses, so guard what they share.
 * They never run on a provider's own thread or for a provider's own calls.
 *
 * Inside a hook. Call `next` any number of times, on the same thread and before the hook returns,
 * with any arguments but another object as the first. Calls that a hook makes to libfabric itself
 * go straight to the provider: no hook or rule sees them, and what they open is not tracked. A hook
 * must return; it may not longjmp() or throw.
 */
#ifndef LFI_LFI_H
#define LFI_LFI_H

#include <lfi/next.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Leave NULL what you do not need. Later releases only append members. */
struct lfi_hooks {
	/* The last argument of every hook. */
	void *user;

	/* After a domain is opened. */
	void (*on_domain_info)(struct fid_domain *domain, const struct fi_info *info, void *user);
	/* Once for each struct fid_ep: plain, scalable, a context, a shared receive context, an
	 * alias. */
	void (*on_ep_create)(struct fid_ep *ep, struct fid_domain *domain, void *user);
	/* Follows on_ep_create, if the endpoint was opened from a struct fi_info. */
	void (*on_ep_info)(struct fid_ep *ep, const struct fi_info *info, void *user);
	/* After a bind that succeeded. */
	void (*on_ep_bind)(struct fid_ep *ep, struct fid *bfid, uint64_t flags, void *user);
	/* The close hooks run once, before the provider's close: the object is still valid. */
	void (*on_ep_close)(struct fid_ep *ep, void *user);
	void (*on_cq_create)(struct fid_cq *cq, struct fid_domain *domain, void *user);
	void (*on_cq_close)(struct fid_cq *cq, void *user);

	/* The call hooks. What one returns is what the program gets. */

	/* Messages */
	ssize_t (*msg_recv)(struct fid_ep *ep, void *buf, size_t len, void *desc,
			    fi_addr_t src_addr, void *context, lfi_msg_recv_fn next, void *user);
	ssize_t (*msg_recvv)(struct fid_ep *ep, const struct iovec *iov, void **desc, size_t count,
			     fi_addr_t src_addr, void *context, lfi_msg_recvv_fn next, void *user);
	ssize_t (*msg_recvmsg)(struct fid_ep *ep, const struct fi_msg *msg, uint64_t flags,
			       lfi_msg_recvmsg_fn next, void *user);
	ssize_t (*msg_send)(struct fid_ep *ep, const void *buf, size_t len, void *desc,
			    fi_addr_t dest_addr, void *context, lfi_msg_send_fn next, void *user);
	ssize_t (*msg_sendv)(struct fid_ep *ep, const struct iovec *iov, void **desc, size_t count,
			     fi_addr_t dest_addr, void *context, lfi_msg_sendv_fn next, void *user);
	ssize_t (*msg_sendmsg)(struct fid_ep *ep, const struct fi_msg *msg, uint64_t flags,
			       lfi_msg_sendmsg_fn next, void *user);
	ssize_t (*msg_inject)(struct fid_ep *ep, const void *buf, size_t len, fi_addr_t dest_addr,
			      lfi_msg_inject_fn next, void *user);
	ssize_t (*msg_senddata)(struct fid_ep *ep, const void *buf, size_t len, void *desc,
				uint64_t data, fi_addr_t dest_addr, void *context,
				lfi_msg_senddata_fn next, void *user);
	ssize_t (*msg_injectdata)(struct fid_ep *ep, const void *buf, size_t len, uint64_t data,
				  fi_addr_t dest_addr, lfi_msg_injectdata_fn next, void *user);

	/* Tagged messages */
	ssize_t (*tagged_recv)(struct fid_ep *ep, void *buf, size_t len, void *desc,
			       fi_addr_t src_addr, uint64_t tag, uint64_t ignore, void *context,
			       lfi_tagged_recv_fn next, void *user);
	ssize_t (*tagged_recvv)(struct fid_ep *ep, const struct iovec *iov, void **desc,
				size_t count, fi_addr_t src_addr, uint64_t tag, uint64_t ignore,
				void *context, lfi_tagged_recvv_fn next, void *user);
	ssize_t (*tagged_recvmsg)(struct fid_ep *ep, const struct fi_msg_tagged *msg,
				  uint64_t flags, lfi_tagged_recvmsg_fn next, void *user);
	ssize_t (*tagged_send)(struct fid_ep *ep, const void *buf, size_t len, void *desc,
			       fi_addr_t dest_addr, uint64_t tag, void *context,
			       lfi_tagged_send_fn next, void *user);
	ssize_t (*tagged_sendv)(struct fid_ep *ep, const struct iovec *iov, void **desc,
				size_t count, fi_addr_t dest_addr, uint64_t tag, void *context,
				lfi_tagged_sendv_fn next, void *user);
	ssize_t (*tagged_sendmsg)(struct fid_ep *ep, const struct fi_msg_tagged *msg,
				  uint64_t flags, lfi_tagged_sendmsg_fn next, void *user);
	ssize_t (*tagged_inject)(struct fid_ep *ep, const void *buf, size_t len,
				 fi_addr_t dest_addr, uint64_t tag, lfi_tagged_inject_fn next,
				 void *user);
	ssize_t (*tagged_senddata)(struct fid_ep *ep, const void *buf, size_t len, void *desc,
				   uint64_t data, fi_addr_t dest_addr, uint64_t tag, void *context,
				   lfi_tagged_senddata_fn next, void *user);
	ssize_t (*tagged_injectdata)(struct fid_ep *ep, const void *buf, size_t len, uint64_t data,
				     fi_addr_t dest_addr, uint64_t tag,
				     lfi_tagged_injectdata_fn next, void *user);

	/* RMA */
	ssize_t (*rma_read)(struct fid_ep *ep, void *buf, size_t len, void *desc,
			    fi_addr_t src_addr, uint64_t addr, uint64_t key, void *context,
			    lfi_rma_read_fn next, void *user);
	ssize_t (*rma_readv)(struct fid_ep *ep, const struct iovec *iov, void **desc, size_t count,
			     fi_addr_t src_addr, uint64_t addr, uint64_t key, void *context,
			     lfi_rma_readv_fn next, void *user);
	ssize_t (*rma_readmsg)(struct fid_ep *ep, const struct fi_msg_rma *msg, uint64_t flags,
			       lfi_rma_readmsg_fn next, void *user);
	ssize_t (*rma_write)(struct fid_ep *ep, const void *buf, size_t len, void *desc,
			     fi_addr_t dest_addr, uint64_t addr, uint64_t key, void *context,
			     lfi_rma_write_fn next, void *user);
	ssize_t (*rma_writev)(struct fid_ep *ep, const struct iovec *iov, void **desc, size_t count,
			      fi_addr_t dest_addr, uint64_t addr, uint64_t key, void *context,
			      lfi_rma_writev_fn next, void *user);
	ssize_t (*rma_writemsg)(struct fid_ep *ep, const struct fi_msg_rma *msg, uint64_t flags,
				lfi_rma_writemsg_fn next, void *user);
	ssize_t (*rma_inject)(struct fid_ep *ep, const void *buf, size_t len, fi_addr_t dest_addr,
			      uint64_t addr, uint64_t key, lfi_rma_inject_fn next, void *user);
	ssize_t (*rma_writedata)(struct fid_ep *ep, const void *buf, size_t len, void *desc,
				 uint64_t data, fi_addr_t dest_addr, uint64_t addr, uint64_t key,
				 void *context, lfi_rma_writedata_fn next, void *user);
	ssize_t (*rma_injectdata)(struct fid_ep *ep, const void *buf, size_t len, uint64_t data,
				  fi_addr_t dest_addr, uint64_t addr, uint64_t key,
				  lfi_rma_injectdata_fn next, void *user);

	/* Atomics */
	ssize_t (*atomic_write)(struct fid_ep *ep, const void *buf, size_t count, void *desc,
				fi_addr_t dest_addr, uint64_t addr, uint64_t key,
				enum fi_datatype datatype, enum fi_op op, void *context,
				lfi_atomic_write_fn next, void *user);
	ssize_t (*atomic_writev)(struct fid_ep *ep, const struct fi_ioc *iov, void **desc,
				 size_t count, fi_addr_t dest_addr, uint64_t addr, uint64_t key,
				 enum fi_datatype datatype, enum fi_op op, void *context,
				 lfi_atomic_writev_fn next, void *user);
	ssize_t (*atomic_writemsg)(struct fid_ep *ep, const struct fi_msg_atomic *msg,
				   uint64_t flags, lfi_atomic_writemsg_fn next, void *user);
	ssize_t (*atomic_inject)(struct fid_ep *ep, const void *buf, size_t count,
				 fi_addr_t dest_addr, uint64_t addr, uint64_t key,
				 enum fi_datatype datatype, enum fi_op op,
				 lfi_atomic_inject_fn next, void *user);
	ssize_t (*atomic_readwrite)(struct fid_ep *ep, const void *buf, size_t count, void *desc,
				    void *result, void *result_desc, fi_addr_t dest_addr,
				    uint64_t addr, uint64_t key, enum fi_datatype datatype,
				    enum fi_op op, void *context, lfi_atomic_readwrite_fn next,
				    void *user);
	ssize_t (*atomic_readwritev)(struct fid_ep *ep, const struct fi_ioc *iov, void **desc,
				     size_t count, struct fi_ioc *resultv, void **result_desc,
				     size_t result_count, fi_addr_t dest_addr, uint64_t addr,
				     uint64_t key, enum fi_datatype datatype, enum fi_op op,
				     void *context, lfi_atomic_readwritev_fn next, void *user);
	ssize_t (*atomic_readwritemsg)(struct fid_ep *ep, const struct fi_msg_atomic *msg,
				       struct fi_ioc *resultv, void **result_desc,
				       size_t result_count, uint64_t flags,
				       lfi_atomic_readwritemsg_fn next, void *user);
	ssize_t (*atomic_compwrite)(struct fid_ep *ep, const void *buf, size_t count, void *desc,
				    const void *compare, void *compare_desc, void *result,
				    void *result_desc, fi_addr_t dest_addr, uint64_t addr,
				    uint64_t key, enum fi_datatype datatype, enum fi_op op,
				    void *context, lfi_atomic_compwrite_fn next, void *user);
	ssize_t (*atomic_compwritev)(struct fid_ep *ep, const struct fi_ioc *iov, void **desc,
				     size_t count, const struct fi_ioc *comparev,
				     void **compare_desc, size_t compare_count,
				     struct fi_ioc *resultv, void **result_desc,
				     size_t result_count, fi_addr_t dest_addr, uint64_t addr,
				     uint64_t key, enum fi_datatype datatype, enum fi_op op,
				     void *context, lfi_atomic_compwritev_fn next, void *user);
	ssize_t (*atomic_compwritemsg)(struct fid_ep *ep, const struct fi_msg_atomic *msg,
				       const struct fi_ioc *comparev, void **compare_desc,
				       size_t compare_count, struct fi_ioc *resultv,
				       void **result_desc, size_t result_count, uint64_t flags,
				       lfi_atomic_compwritemsg_fn next, void *user);

	/* Collectives */
	ssize_t (*collective_barrier)(struct fid_ep *ep, fi_addr_t coll_addr, void *context,
				      lfi_collective_barrier_fn next, void *user);
	ssize_t (*collective_barrier2)(struct fid_ep *ep, fi_addr_t coll_addr, uint64_t flags,
				       void *context, lfi_collective_barrier2_fn next, void *user);
	ssize_t (*collective_broadcast)(struct fid_ep *ep, void *buf, size_t count, void *desc,
					fi_addr_t coll_addr, fi_addr_t root_addr,
					enum fi_datatype datatype, uint64_t flags, void *context,
					lfi_collective_broadcast_fn next, void *user);
	ssize_t (*collective_alltoall)(struct fid_ep *ep, const void *buf, size_t count, void *desc,
				       void *result, void *result_desc, fi_addr_t coll_addr,
				       enum fi_datatype datatype, uint64_t flags, void *context,
				       lfi_collective_alltoall_fn next, void *user);
	ssize_t (*collective_allreduce)(struct fid_ep *ep, const void *buf, size_t count,
					void *desc, void *result, void *result_desc,
					fi_addr_t coll_addr, enum fi_datatype datatype,
					enum fi_op op, uint64_t flags, void *context,
					lfi_collective_allreduce_fn next, void *user);
	ssize_t (*collective_allgather)(struct fid_ep *ep, const void *buf, size_t count,
					void *desc, void *result, void *result_desc,
					fi_addr_t coll_addr, enum fi_datatype datatype,
					uint64_t flags, void *context,
					lfi_collective_allgather_fn next, void *user);
	ssize_t (*collective_reduce_scatter)(struct fid_ep *ep, const void *buf, size_t count,
					     void *desc, void *result, void *result_desc,
					     fi_addr_t coll_addr, enum fi_datatype datatype,
					     enum fi_op op, uint64_t flags, void *context,
					     lfi_collective_reduce_scatter_fn next, void *user);
	ssize_t (*collective_reduce)(struct fid_ep *ep, const void *buf, size_t count, void *desc,
				     void *result, void *result_desc, fi_addr_t coll_addr,
				     fi_addr_t root_addr, enum fi_datatype datatype, enum fi_op op,
				     uint64_t flags, void *context, lfi_collective_reduce_fn next,
				     void *user);
	ssize_t (*collective_scatter)(struct fid_ep *ep, const void *buf, size_t count, void *desc,
				      void *result, void *result_desc, fi_addr_t coll_addr,
				      fi_addr_t root_addr, enum fi_datatype datatype,
				      uint64_t flags, void *context, lfi_collective_scatter_fn next,
				      void *user);
	ssize_t (*collective_gather)(struct fid_ep *ep, const void *buf, size_t count, void *desc,
				     void *result, void *result_desc, fi_addr_t coll_addr,
				     fi_addr_t root_addr, enum fi_datatype datatype, uint64_t flags,
				     void *context, lfi_collective_gather_fn next, void *user);

	/* Completion queues */
	ssize_t (*cq_read)(struct fid_cq *cq, void *buf, size_t count, lfi_cq_read_fn next,
			   void *user);
	ssize_t (*cq_readfrom)(struct fid_cq *cq, void *buf, size_t count, fi_addr_t *src_addr,
			       lfi_cq_readfrom_fn next, void *user);
	ssize_t (*cq_sread)(struct fid_cq *cq, void *buf, size_t count, const void *cond,
			    int timeout, lfi_cq_sread_fn next, void *user);
	ssize_t (*cq_sreadfrom)(struct fid_cq *cq, void *buf, size_t count, fi_addr_t *src_addr,
				const void *cond, int timeout, lfi_cq_sreadfrom_fn next,
				void *user);
	ssize_t (*cq_readerr)(struct fid_cq *cq, struct fi_cq_err_entry *buf, uint64_t flags,
			      lfi_cq_readerr_fn next, void *user);
	int (*cq_signal)(struct fid_cq *cq, lfi_cq_signal_fn next, void *user);
	const char *(*cq_strerror)(struct fid_cq *cq, int prov_errno, const void *err_data,
				   char *buf, size_t len, lfi_cq_strerror_fn next, void *user);

	/* Counters */
	uint64_t (*cntr_read)(struct fid_cntr *cntr, lfi_cntr_read_fn next, void *user);
	uint64_t (*cntr_readerr)(struct fid_cntr *cntr, lfi_cntr_readerr_fn next, void *user);
	int (*cntr_add)(struct fid_cntr *cntr, uint64_t value, lfi_cntr_add_fn next, void *user);
	int (*cntr_set)(struct fid_cntr *cntr, uint64_t value, lfi_cntr_set_fn next, void *user);
	int (*cntr_wait)(struct fid_cntr *cntr, uint64_t threshold, int timeout,
			 lfi_cntr_wait_fn next, void *user);
	int (*cntr_adderr)(struct fid_cntr *cntr, uint64_t value, lfi_cntr_adderr_fn next,
			   void *user);
	int (*cntr_seterr)(struct fid_cntr *cntr, uint64_t value, lfi_cntr_seterr_fn next,
			   void *user);

	/* Event queues */
	ssize_t (*eq_read)(struct fid_eq *eq, uint32_t *event, void *buf, size_t len,
			   uint64_t flags, lfi_eq_read_fn next, void *user);
	ssize_t (*eq_sread)(struct fid_eq *eq, uint32_t *event, void *buf, size_t len, int timeout,
			    uint64_t flags, lfi_eq_sread_fn next, void *user);
	ssize_t (*eq_readerr)(struct fid_eq *eq, struct fi_eq_err_entry *buf, uint64_t flags,
			      lfi_eq_readerr_fn next, void *user);
	ssize_t (*eq_write)(struct fid_eq *eq, uint32_t event, const void *buf, size_t len,
			    uint64_t flags, lfi_eq_write_fn next, void *user);
	const char *(*eq_strerror)(struct fid_eq *eq, int prov_errno, const void *err_data,
				   char *buf, size_t len, lfi_eq_strerror_fn next, void *user);

	/* Memory regions */
	int (*mr_reg)(struct fid *fid, const void *buf, size_t len, uint64_t access,
		      uint64_t offset, uint64_t requested_key, uint64_t flags, struct fid_mr **mr,
		      void *context, lfi_mr_reg_fn next, void *user);
	int (*mr_regv)(struct fid *fid, const struct iovec *iov, size_t count, uint64_t access,
		       uint64_t offset, uint64_t requested_key, uint64_t flags, struct fid_mr **mr,
		       void *context, lfi_mr_regv_fn next, void *user);
	int (*mr_regattr)(struct fid *fid, const struct fi_mr_attr *attr, uint64_t flags,
			  struct fid_mr **mr, lfi_mr_regattr_fn next, void *user);

	/* Address vectors */
	int (*av_insert)(struct fid_av *av, const void *addr, size_t count, fi_addr_t *fi_addr,
			 uint64_t flags, void *context, lfi_av_insert_fn next, void *user);
	int (*av_insertsvc)(struct fid_av *av, const char *node, const char *service,
			    fi_addr_t *fi_addr, uint64_t flags, void *context,
			    lfi_av_insertsvc_fn next, void *user);
	int (*av_insertsym)(struct fid_av *av, const char *node, size_t nodecnt,
			    const char *service, size_t svccnt, fi_addr_t *fi_addr, uint64_t flags,
			    void *context, lfi_av_insertsym_fn next, void *user);
	int (*av_remove)(struct fid_av *av, fi_addr_t *fi_addr, size_t count, uint64_t flags,
			 lfi_av_remove_fn next, void *user);
	int (*av_lookup)(struct fid_av *av, fi_addr_t fi_addr, void *addr, size_t *addrlen,
			 lfi_av_lookup_fn next, void *user);
	const char *(*av_straddr)(struct fid_av *av, const void *addr, char *buf, size_t *len,
				  lfi_av_straddr_fn next, void *user);
	int (*av_av_set)(struct fid_av *av, struct fi_av_set_attr *attr, struct fid_av_set **av_set,
			 void *context, lfi_av_av_set_fn next, void *user);
	int (*av_insert_auth_key)(struct fid_av *av, const void *auth_key, size_t auth_key_size,
				  fi_addr_t *fi_addr, uint64_t flags,
				  lfi_av_insert_auth_key_fn next, void *user);
	int (*av_lookup_auth_key)(struct fid_av *av, fi_addr_t fi_addr, void *auth_key,
				  size_t *auth_key_size, lfi_av_lookup_auth_key_fn next,
				  void *user);
	int (*av_set_user_id)(struct fid_av *av, fi_addr_t fi_addr, fi_addr_t user_id,
			      uint64_t flags, lfi_av_set_user_id_fn next, void *user);
	int (*av_set_union)(struct fid_av_set *dst, const struct fid_av_set *src,
			    lfi_av_set_union_fn next, void *user);
	int (*av_set_intersect)(struct fid_av_set *dst, const struct fid_av_set *src,
				lfi_av_set_intersect_fn next, void *user);
	int (*av_set_diff)(struct fid_av_set *dst, const struct fid_av_set *src,
			   lfi_av_set_diff_fn next, void *user);
	int (*av_set_insert)(struct fid_av_set *set, fi_addr_t addr, lfi_av_set_insert_fn next,
			     void *user);
	int (*av_set_remove)(struct fid_av_set *set, fi_addr_t addr, lfi_av_set_remove_fn next,
			     void *user);
	int (*av_set_addr)(struct fid_av_set *set, fi_addr_t *coll_addr, lfi_av_set_addr_fn next,
			   void *user);

	/* Connection management */
	int (*cm_setname)(struct fid *fid, void *addr, size_t addrlen, lfi_cm_setname_fn next,
			  void *user);
	int (*cm_getname)(struct fid *fid, void *addr, size_t *addrlen, lfi_cm_getname_fn next,
			  void *user);
	int (*cm_getpeer)(struct fid_ep *ep, void *addr, size_t *addrlen, lfi_cm_getpeer_fn next,
			  void *user);
	int (*cm_connect)(struct fid_ep *ep, const void *addr, const void *param, size_t paramlen,
			  lfi_cm_connect_fn next, void *user);
	int (*cm_listen)(struct fid_pep *pep, lfi_cm_listen_fn next, void *user);
	int (*cm_accept)(struct fid_ep *ep, const void *param, size_t paramlen,
			 lfi_cm_accept_fn next, void *user);
	int (*cm_reject)(struct fid_pep *pep, struct fid *handle, const void *param,
			 size_t paramlen, lfi_cm_reject_fn next, void *user);
	int (*cm_shutdown)(struct fid_ep *ep, uint64_t flags, lfi_cm_shutdown_fn next, void *user);
	int (*cm_join)(struct fid_ep *ep, const void *addr, uint64_t flags, struct fid_mc **mc,
		       void *context, lfi_cm_join_fn next, void *user);

	/* Exported functions */
	int (*getinfo)(uint32_t version, const char *node, const char *service, uint64_t flags,
		       const struct fi_info *hints, struct fi_info **info, lfi_getinfo_fn next,
		       void *user);
	int (*setup_fabric)(struct fi_fabric_attr *attr, struct fid_fabric **fabric, void *context,
			    lfi_setup_fabric_fn next, void *user);
	int (*setup_fabric2)(struct fi_info *info, struct fid_fabric **fabric, uint64_t flags,
			     void *context, lfi_setup_fabric2_fn next, void *user);

	/* Opening objects */
	int (*setup_domain)(struct fid_fabric *fabric, struct fi_info *info,
			    struct fid_domain **dom, void *context, lfi_setup_domain_fn next,
			    void *user);
	int (*setup_domain2)(struct fid_fabric *fabric, struct fi_info *info,
			     struct fid_domain **dom, uint64_t flags, void *context,
			     lfi_setup_domain2_fn next, void *user);
	int (*setup_passive_ep)(struct fid_fabric *fabric, struct fi_info *info,
				struct fid_pep **pep, void *context, lfi_setup_passive_ep_fn next,
				void *user);
	int (*setup_eq_open)(struct fid_fabric *fabric, struct fi_eq_attr *attr, struct fid_eq **eq,
			     void *context, lfi_setup_eq_open_fn next, void *user);
	int (*setup_wait_open)(struct fid_fabric *fabric, struct fi_wait_attr *attr,
			       struct fid_wait **waitset, lfi_setup_wait_open_fn next, void *user);
	int (*setup_av_open)(struct fid_domain *domain, struct fi_av_attr *attr, struct fid_av **av,
			     void *context, lfi_setup_av_open_fn next, void *user);
	int (*cq_open)(struct fid_domain *domain, struct fi_cq_attr *attr, struct fid_cq **cq,
		       void *context, lfi_cq_open_fn next, void *user);
	int (*setup_cntr_open)(struct fid_domain *domain, struct fi_cntr_attr *attr,
			       struct fid_cntr **cntr, void *context, lfi_setup_cntr_open_fn next,
			       void *user);
	int (*setup_poll_open)(struct fid_domain *domain, struct fi_poll_attr *attr,
			       struct fid_poll **pollset, lfi_setup_poll_open_fn next, void *user);
	int (*setup_endpoint)(struct fid_domain *domain, struct fi_info *info, struct fid_ep **ep,
			      void *context, lfi_setup_endpoint_fn next, void *user);
	int (*setup_endpoint2)(struct fid_domain *domain, struct fi_info *info, struct fid_ep **ep,
			       uint64_t flags, void *context, lfi_setup_endpoint2_fn next,
			       void *user);
	int (*setup_scalable_ep)(struct fid_domain *domain, struct fi_info *info,
				 struct fid_ep **sep, void *context, lfi_setup_scalable_ep_fn next,
				 void *user);
	int (*setup_stx_ctx)(struct fid_domain *domain, struct fi_tx_attr *attr,
			     struct fid_stx **stx, void *context, lfi_setup_stx_ctx_fn next,
			     void *user);
	int (*setup_srx_ctx)(struct fid_domain *domain, struct fi_rx_attr *attr,
			     struct fid_ep **rx_ep, void *context, lfi_setup_srx_ctx_fn next,
			     void *user);
	int (*setup_tx_ctx)(struct fid_ep *sep, int index, struct fi_tx_attr *attr,
			    struct fid_ep **tx_ep, void *context, lfi_setup_tx_ctx_fn next,
			    void *user);
	int (*setup_rx_ctx)(struct fid_ep *sep, int index, struct fi_rx_attr *attr,
			    struct fid_ep **rx_ep, void *context, lfi_setup_rx_ctx_fn next,
			    void *user);

	/* Every object */
	int (*setup_close)(struct fid *fid, lfi_setup_close_fn next, void *user);
	int (*setup_ep_bind)(struct fid *fid, struct fid *bfid, uint64_t flags,
			     lfi_setup_ep_bind_fn next, void *user);
	int (*setup_pep_bind)(struct fid *fid, struct fid *bfid, uint64_t flags,
			      lfi_setup_pep_bind_fn next, void *user);
	int (*setup_scalable_ep_bind)(struct fid *fid, struct fid *bfid, uint64_t flags,
				      lfi_setup_scalable_ep_bind_fn next, void *user);
	int (*setup_domain_bind)(struct fid *fid, struct fid *bfid, uint64_t flags,
				 lfi_setup_domain_bind_fn next, void *user);
	int (*setup_av_bind)(struct fid *fid, struct fid *bfid, uint64_t flags,
			     lfi_setup_av_bind_fn next, void *user);
	int (*setup_mr_bind)(struct fid *fid, struct fid *bfid, uint64_t flags,
			     lfi_setup_mr_bind_fn next, void *user);
	int (*setup_enable)(struct fid *fid, int command, void *arg, lfi_setup_enable_fn next,
			    void *user);
	int (*setup_mr_enable)(struct fid *fid, int command, void *arg, lfi_setup_mr_enable_fn next,
			       void *user);
	int (*setup_mr_refresh)(struct fid *fid, int command, void *arg,
				lfi_setup_mr_refresh_fn next, void *user);
	int (*setup_alias)(struct fid *fid, int command, void *arg, lfi_setup_alias_fn next,
			   void *user);
	int (*setup_control)(struct fid *fid, int command, void *arg, lfi_setup_control_fn next,
			     void *user);
	int (*setup_ops_open)(struct fid *fid, const char *name, uint64_t flags, void **ops,
			      void *context, lfi_setup_ops_open_fn next, void *user);
	int (*setup_ops_set)(struct fid *fid, const char *name, uint64_t flags, void *ops,
			     void *context, lfi_setup_ops_set_fn next, void *user);

	/* Options and queries */
	ssize_t (*setup_cancel)(struct fid *fid, void *context, lfi_setup_cancel_fn next,
				void *user);
	int (*setup_getopt)(struct fid *fid, int level, int optname, void *optval, size_t *optlen,
			    lfi_setup_getopt_fn next, void *user);
	int (*setup_setopt)(struct fid *fid, int level, int optname, const void *optval,
			    size_t optlen, lfi_setup_setopt_fn next, void *user);
	ssize_t (*setup_rx_size_left)(struct fid_ep *ep, lfi_setup_rx_size_left_fn next,
				      void *user);
	ssize_t (*setup_tx_size_left)(struct fid_ep *ep, lfi_setup_tx_size_left_fn next,
				      void *user);
	int (*setup_query_atomic)(struct fid_domain *domain, enum fi_datatype datatype,
				  enum fi_op op, struct fi_atomic_attr *attr, uint64_t flags,
				  lfi_setup_query_atomic_fn next, void *user);
	int (*setup_query_collective)(struct fid_domain *domain, enum fi_collective_op coll,
				      struct fi_collective_attr *attr, uint64_t flags,
				      lfi_setup_query_collective_fn next, void *user);
	int (*setup_writevalid)(struct fid_ep *ep, enum fi_datatype datatype, enum fi_op op,
				size_t *count, lfi_setup_writevalid_fn next, void *user);
	int (*setup_readwritevalid)(struct fid_ep *ep, enum fi_datatype datatype, enum fi_op op,
				    size_t *count, lfi_setup_readwritevalid_fn next, void *user);
	int (*setup_compwritevalid)(struct fid_ep *ep, enum fi_datatype datatype, enum fi_op op,
				    size_t *count, lfi_setup_compwritevalid_fn next, void *user);

	/* Wait and poll sets */
	int (*setup_trywait)(struct fid_fabric *fabric, struct fid **fids, int count,
			     lfi_setup_trywait_fn next, void *user);
	int (*setup_wait)(struct fid_wait *waitset, int timeout, lfi_setup_wait_fn next,
			  void *user);
	int (*setup_poll)(struct fid_poll *pollset, void **context, int count,
			  lfi_setup_poll_fn next, void *user);
	int (*setup_poll_add)(struct fid_poll *pollset, struct fid *event_fid, uint64_t flags,
			      lfi_setup_poll_add_fn next, void *user);
	int (*setup_poll_del)(struct fid_poll *pollset, struct fid *event_fid, uint64_t flags,
			      lfi_setup_poll_del_fn next, void *user);

	/*
	 * Before pages are unmapped, replaced or discarded through one of the calls below. The
	 * caller may be an allocator that holds its locks.
	 */
	void (*on_mem_release)(void *addr, size_t len, void *user);

	/* Memory */
	void *(*mem_mmap)(void *addr, size_t length, int prot, int flags, int fd, off_t offset,
			  lfi_mem_mmap_fn next, void *user);
	int (*mem_munmap)(void *addr, size_t length, lfi_mem_munmap_fn next, void *user);
	void *(*mem_mremap)(void *addr, size_t old_size, size_t new_size, int flags, void *new_addr,
			    lfi_mem_mremap_fn next, void *user);
	int (*mem_madvise)(void *addr, size_t length, int advice, lfi_mem_madvise_fn next,
			   void *user);
	void *(*mem_shmat)(int id, const void *addr, int flags, lfi_mem_shmat_fn next, void *user);
	int (*mem_shmdt)(const void *addr, lfi_mem_shmdt_fn next, void *user);
	int (*mem_brk)(void *addr, lfi_mem_brk_fn next, void *user);
};

/* What lfi_register() calls. @size is the caller's sizeof(struct lfi_hooks). */
int lfi_register_sized(const struct lfi_hooks *hooks, size_t size);

/*
 * Copies @hooks, for the rest of the process's life; the code behind them stays loaded. Returns 0,
 * or -FI_EINVAL if @hooks is NULL or 32 consumers are registered already.
 */
static inline int lfi_register(const struct lfi_hooks *hooks)
{
	return lfi_register_sized(hooks, sizeof(struct lfi_hooks));
}

/*
 * For a process that loaded liblfi.so with dlopen(): start and stop intercepting the fabrics that
 * are opened from now on. lfi_register() attaches by itself. Both return 0 or a negative error.
 */
int lfi_attach(void);
int lfi_detach(void);

#ifdef __cplusplus
}
#endif

#endif
