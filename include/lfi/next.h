/* SPDX-License-Identifier: BSD-2-Clause */
/* The type of each hook's `next`: the op's own signature. Include <lfi/lfi.h>, not this. */
#ifndef LFI_NEXT_H
#define LFI_NEXT_H

#include <rdma/fabric.h>
#include <rdma/fi_atomic.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_collective.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_rma.h>
#include <rdma/fi_tagged.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Messages */
/* fi_recv() */
typedef ssize_t (*lfi_msg_recv_fn)(struct fid_ep *ep, void *buf, size_t len, void *desc,
				   fi_addr_t src_addr, void *context);
/* fi_recvv() */
typedef ssize_t (*lfi_msg_recvv_fn)(struct fid_ep *ep, const struct iovec *iov, void **desc,
				    size_t count, fi_addr_t src_addr, void *context);
/* fi_recvmsg() */
typedef ssize_t (*lfi_msg_recvmsg_fn)(struct fid_ep *ep, const struct fi_msg *msg, uint64_t flags);
/* fi_send() */
typedef ssize_t (*lfi_msg_send_fn)(struct fid_ep *ep, const void *buf, size_t len, void *desc,
				   fi_addr_t dest_addr, void *context);
/* fi_sendv() */
typedef ssize_t (*lfi_msg_sendv_fn)(struct fid_ep *ep, const struct iovec *iov, void **desc,
				    size_t count, fi_addr_t dest_addr, void *context);
/* fi_sendmsg() */
typedef ssize_t (*lfi_msg_sendmsg_fn)(struct fid_ep *ep, const struct fi_msg *msg, uint64_t flags);
/* fi_inject() */
typedef ssize_t (*lfi_msg_inject_fn)(struct fid_ep *ep, const void *buf, size_t len,
				     fi_addr_t dest_addr);
/* fi_senddata() */
typedef ssize_t (*lfi_msg_senddata_fn)(struct fid_ep *ep, const void *buf, size_t len, void *desc,
				       uint64_t data, fi_addr_t dest_addr, void *context);
/* fi_injectdata() */
typedef ssize_t (*lfi_msg_injectdata_fn)(struct fid_ep *ep, const void *buf, size_t len,
					 uint64_t data, fi_addr_t dest_addr);

/* Tagged messages */
/* fi_trecv() */
typedef ssize_t (*lfi_tagged_recv_fn)(struct fid_ep *ep, void *buf, size_t len, void *desc,
				      fi_addr_t src_addr, uint64_t tag, uint64_t ignore,
				      void *context);
/* fi_trecvv() */
typedef ssize_t (*lfi_tagged_recvv_fn)(struct fid_ep *ep, const struct iovec *iov, void **desc,
				       size_t count, fi_addr_t src_addr, uint64_t tag,
				       uint64_t ignore, void *context);
/* fi_trecvmsg() */
typedef ssize_t (*lfi_tagged_recvmsg_fn)(struct fid_ep *ep, const struct fi_msg_tagged *msg,
					 uint64_t flags);
/* fi_tsend() */
typedef ssize_t (*lfi_tagged_send_fn)(struct fid_ep *ep, const void *buf, size_t len, void *desc,
				      fi_addr_t dest_addr, uint64_t tag, void *context);
/* fi_tsendv() */
typedef ssize_t (*lfi_tagged_sendv_fn)(struct fid_ep *ep, const struct iovec *iov, void **desc,
				       size_t count, fi_addr_t dest_addr, uint64_t tag,
				       void *context);
/* fi_tsendmsg() */
typedef ssize_t (*lfi_tagged_sendmsg_fn)(struct fid_ep *ep, const struct fi_msg_tagged *msg,
					 uint64_t flags);
/* fi_tinject() */
typedef ssize_t (*lfi_tagged_inject_fn)(struct fid_ep *ep, const void *buf, size_t len,
					fi_addr_t dest_addr, uint64_t tag);
/* fi_tsenddata() */
typedef ssize_t (*lfi_tagged_senddata_fn)(struct fid_ep *ep, const void *buf, size_t len,
					  void *desc, uint64_t data, fi_addr_t dest_addr,
					  uint64_t tag, void *context);
/* fi_tinjectdata() */
typedef ssize_t (*lfi_tagged_injectdata_fn)(struct fid_ep *ep, const void *buf, size_t len,
					    uint64_t data, fi_addr_t dest_addr, uint64_t tag);

/* RMA */
/* fi_read() */
typedef ssize_t (*lfi_rma_read_fn)(struct fid_ep *ep, void *buf, size_t len, void *desc,
				   fi_addr_t src_addr, uint64_t addr, uint64_t key, void *context);
/* fi_readv() */
typedef ssize_t (*lfi_rma_readv_fn)(struct fid_ep *ep, const struct iovec *iov, void **desc,
				    size_t count, fi_addr_t src_addr, uint64_t addr, uint64_t key,
				    void *context);
/* fi_readmsg() */
typedef ssize_t (*lfi_rma_readmsg_fn)(struct fid_ep *ep, const struct fi_msg_rma *msg,
				      uint64_t flags);
/* fi_write() */
typedef ssize_t (*lfi_rma_write_fn)(struct fid_ep *ep, const void *buf, size_t len, void *desc,
				    fi_addr_t dest_addr, uint64_t addr, uint64_t key,
				    void *context);
/* fi_writev() */
typedef ssize_t (*lfi_rma_writev_fn)(struct fid_ep *ep, const struct iovec *iov, void **desc,
				     size_t count, fi_addr_t dest_addr, uint64_t addr, uint64_t key,
				     void *context);
/* fi_writemsg() */
typedef ssize_t (*lfi_rma_writemsg_fn)(struct fid_ep *ep, const struct fi_msg_rma *msg,
				       uint64_t flags);
/* fi_inject_write() */
typedef ssize_t (*lfi_rma_inject_fn)(struct fid_ep *ep, const void *buf, size_t len,
				     fi_addr_t dest_addr, uint64_t addr, uint64_t key);
/* fi_writedata() */
typedef ssize_t (*lfi_rma_writedata_fn)(struct fid_ep *ep, const void *buf, size_t len, void *desc,
					uint64_t data, fi_addr_t dest_addr, uint64_t addr,
					uint64_t key, void *context);
/* fi_inject_writedata() */
typedef ssize_t (*lfi_rma_injectdata_fn)(struct fid_ep *ep, const void *buf, size_t len,
					 uint64_t data, fi_addr_t dest_addr, uint64_t addr,
					 uint64_t key);

/* Atomics */
/* fi_atomic() */
typedef ssize_t (*lfi_atomic_write_fn)(struct fid_ep *ep, const void *buf, size_t count, void *desc,
				       fi_addr_t dest_addr, uint64_t addr, uint64_t key,
				       enum fi_datatype datatype, enum fi_op op, void *context);
/* fi_atomicv() */
typedef ssize_t (*lfi_atomic_writev_fn)(struct fid_ep *ep, const struct fi_ioc *iov, void **desc,
					size_t count, fi_addr_t dest_addr, uint64_t addr,
					uint64_t key, enum fi_datatype datatype, enum fi_op op,
					void *context);
/* fi_atomicmsg() */
typedef ssize_t (*lfi_atomic_writemsg_fn)(struct fid_ep *ep, const struct fi_msg_atomic *msg,
					  uint64_t flags);
/* fi_inject_atomic() */
typedef ssize_t (*lfi_atomic_inject_fn)(struct fid_ep *ep, const void *buf, size_t count,
					fi_addr_t dest_addr, uint64_t addr, uint64_t key,
					enum fi_datatype datatype, enum fi_op op);
/* fi_fetch_atomic() */
typedef ssize_t (*lfi_atomic_readwrite_fn)(struct fid_ep *ep, const void *buf, size_t count,
					   void *desc, void *result, void *result_desc,
					   fi_addr_t dest_addr, uint64_t addr, uint64_t key,
					   enum fi_datatype datatype, enum fi_op op, void *context);
/* fi_fetch_atomicv() */
typedef ssize_t (*lfi_atomic_readwritev_fn)(struct fid_ep *ep, const struct fi_ioc *iov,
					    void **desc, size_t count, struct fi_ioc *resultv,
					    void **result_desc, size_t result_count,
					    fi_addr_t dest_addr, uint64_t addr, uint64_t key,
					    enum fi_datatype datatype, enum fi_op op,
					    void *context);
/* fi_fetch_atomicmsg() */
typedef ssize_t (*lfi_atomic_readwritemsg_fn)(struct fid_ep *ep, const struct fi_msg_atomic *msg,
					      struct fi_ioc *resultv, void **result_desc,
					      size_t result_count, uint64_t flags);
/* fi_compare_atomic() */
typedef ssize_t (*lfi_atomic_compwrite_fn)(struct fid_ep *ep, const void *buf, size_t count,
					   void *desc, const void *compare, void *compare_desc,
					   void *result, void *result_desc, fi_addr_t dest_addr,
					   uint64_t addr, uint64_t key, enum fi_datatype datatype,
					   enum fi_op op, void *context);
/* fi_compare_atomicv() */
typedef ssize_t (*lfi_atomic_compwritev_fn)(
	struct fid_ep *ep, const struct fi_ioc *iov, void **desc, size_t count,
	const struct fi_ioc *comparev, void **compare_desc, size_t compare_count,
	struct fi_ioc *resultv, void **result_desc, size_t result_count, fi_addr_t dest_addr,
	uint64_t addr, uint64_t key, enum fi_datatype datatype, enum fi_op op, void *context);
/* fi_compare_atomicmsg() */
typedef ssize_t (*lfi_atomic_compwritemsg_fn)(struct fid_ep *ep, const struct fi_msg_atomic *msg,
					      const struct fi_ioc *comparev, void **compare_desc,
					      size_t compare_count, struct fi_ioc *resultv,
					      void **result_desc, size_t result_count,
					      uint64_t flags);

/* Collectives */
/* fi_barrier() */
typedef ssize_t (*lfi_collective_barrier_fn)(struct fid_ep *ep, fi_addr_t coll_addr, void *context);
/* fi_barrier2() */
typedef ssize_t (*lfi_collective_barrier2_fn)(struct fid_ep *ep, fi_addr_t coll_addr,
					      uint64_t flags, void *context);
/* fi_broadcast() */
typedef ssize_t (*lfi_collective_broadcast_fn)(struct fid_ep *ep, void *buf, size_t count,
					       void *desc, fi_addr_t coll_addr, fi_addr_t root_addr,
					       enum fi_datatype datatype, uint64_t flags,
					       void *context);
/* fi_alltoall() */
typedef ssize_t (*lfi_collective_alltoall_fn)(struct fid_ep *ep, const void *buf, size_t count,
					      void *desc, void *result, void *result_desc,
					      fi_addr_t coll_addr, enum fi_datatype datatype,
					      uint64_t flags, void *context);
/* fi_allreduce() */
typedef ssize_t (*lfi_collective_allreduce_fn)(struct fid_ep *ep, const void *buf, size_t count,
					       void *desc, void *result, void *result_desc,
					       fi_addr_t coll_addr, enum fi_datatype datatype,
					       enum fi_op op, uint64_t flags, void *context);
/* fi_allgather() */
typedef ssize_t (*lfi_collective_allgather_fn)(struct fid_ep *ep, const void *buf, size_t count,
					       void *desc, void *result, void *result_desc,
					       fi_addr_t coll_addr, enum fi_datatype datatype,
					       uint64_t flags, void *context);
/* fi_reduce_scatter() */
typedef ssize_t (*lfi_collective_reduce_scatter_fn)(struct fid_ep *ep, const void *buf,
						    size_t count, void *desc, void *result,
						    void *result_desc, fi_addr_t coll_addr,
						    enum fi_datatype datatype, enum fi_op op,
						    uint64_t flags, void *context);
/* fi_reduce() */
typedef ssize_t (*lfi_collective_reduce_fn)(struct fid_ep *ep, const void *buf, size_t count,
					    void *desc, void *result, void *result_desc,
					    fi_addr_t coll_addr, fi_addr_t root_addr,
					    enum fi_datatype datatype, enum fi_op op,
					    uint64_t flags, void *context);
/* fi_scatter() */
typedef ssize_t (*lfi_collective_scatter_fn)(struct fid_ep *ep, const void *buf, size_t count,
					     void *desc, void *result, void *result_desc,
					     fi_addr_t coll_addr, fi_addr_t root_addr,
					     enum fi_datatype datatype, uint64_t flags,
					     void *context);
/* fi_gather() */
typedef ssize_t (*lfi_collective_gather_fn)(struct fid_ep *ep, const void *buf, size_t count,
					    void *desc, void *result, void *result_desc,
					    fi_addr_t coll_addr, fi_addr_t root_addr,
					    enum fi_datatype datatype, uint64_t flags,
					    void *context);

/* Completion queues */
/* fi_cq_read() */
typedef ssize_t (*lfi_cq_read_fn)(struct fid_cq *cq, void *buf, size_t count);
/* fi_cq_readfrom() */
typedef ssize_t (*lfi_cq_readfrom_fn)(struct fid_cq *cq, void *buf, size_t count,
				      fi_addr_t *src_addr);
/* fi_cq_sread() */
typedef ssize_t (*lfi_cq_sread_fn)(struct fid_cq *cq, void *buf, size_t count, const void *cond,
				   int timeout);
/* fi_cq_sreadfrom() */
typedef ssize_t (*lfi_cq_sreadfrom_fn)(struct fid_cq *cq, void *buf, size_t count,
				       fi_addr_t *src_addr, const void *cond, int timeout);
/* fi_cq_readerr() */
typedef ssize_t (*lfi_cq_readerr_fn)(struct fid_cq *cq, struct fi_cq_err_entry *buf,
				     uint64_t flags);
/* fi_cq_signal() */
typedef int (*lfi_cq_signal_fn)(struct fid_cq *cq);
/* fi_cq_strerror() */
typedef const char *(*lfi_cq_strerror_fn)(struct fid_cq *cq, int prov_errno, const void *err_data,
					  char *buf, size_t len);

/* Counters */
/* fi_cntr_read() */
typedef uint64_t (*lfi_cntr_read_fn)(struct fid_cntr *cntr);
/* fi_cntr_readerr() */
typedef uint64_t (*lfi_cntr_readerr_fn)(struct fid_cntr *cntr);
/* fi_cntr_add() */
typedef int (*lfi_cntr_add_fn)(struct fid_cntr *cntr, uint64_t value);
/* fi_cntr_set() */
typedef int (*lfi_cntr_set_fn)(struct fid_cntr *cntr, uint64_t value);
/* fi_cntr_wait() */
typedef int (*lfi_cntr_wait_fn)(struct fid_cntr *cntr, uint64_t threshold, int timeout);
/* fi_cntr_adderr() */
typedef int (*lfi_cntr_adderr_fn)(struct fid_cntr *cntr, uint64_t value);
/* fi_cntr_seterr() */
typedef int (*lfi_cntr_seterr_fn)(struct fid_cntr *cntr, uint64_t value);

/* Event queues */
/* fi_eq_read() */
typedef ssize_t (*lfi_eq_read_fn)(struct fid_eq *eq, uint32_t *event, void *buf, size_t len,
				  uint64_t flags);
/* fi_eq_sread() */
typedef ssize_t (*lfi_eq_sread_fn)(struct fid_eq *eq, uint32_t *event, void *buf, size_t len,
				   int timeout, uint64_t flags);
/* fi_eq_readerr() */
typedef ssize_t (*lfi_eq_readerr_fn)(struct fid_eq *eq, struct fi_eq_err_entry *buf,
				     uint64_t flags);
/* fi_eq_write() */
typedef ssize_t (*lfi_eq_write_fn)(struct fid_eq *eq, uint32_t event, const void *buf, size_t len,
				   uint64_t flags);
/* fi_eq_strerror() */
typedef const char *(*lfi_eq_strerror_fn)(struct fid_eq *eq, int prov_errno, const void *err_data,
					  char *buf, size_t len);

/* Memory regions */
/* fi_mr_reg() */
typedef int (*lfi_mr_reg_fn)(struct fid *fid, const void *buf, size_t len, uint64_t access,
			     uint64_t offset, uint64_t requested_key, uint64_t flags,
			     struct fid_mr **mr, void *context);
/* fi_mr_regv() */
typedef int (*lfi_mr_regv_fn)(struct fid *fid, const struct iovec *iov, size_t count,
			      uint64_t access, uint64_t offset, uint64_t requested_key,
			      uint64_t flags, struct fid_mr **mr, void *context);
/* fi_mr_regattr() */
typedef int (*lfi_mr_regattr_fn)(struct fid *fid, const struct fi_mr_attr *attr, uint64_t flags,
				 struct fid_mr **mr);

/* Address vectors */
/* fi_av_insert() */
typedef int (*lfi_av_insert_fn)(struct fid_av *av, const void *addr, size_t count,
				fi_addr_t *fi_addr, uint64_t flags, void *context);
/* fi_av_insertsvc() */
typedef int (*lfi_av_insertsvc_fn)(struct fid_av *av, const char *node, const char *service,
				   fi_addr_t *fi_addr, uint64_t flags, void *context);
/* fi_av_insertsym() */
typedef int (*lfi_av_insertsym_fn)(struct fid_av *av, const char *node, size_t nodecnt,
				   const char *service, size_t svccnt, fi_addr_t *fi_addr,
				   uint64_t flags, void *context);
/* fi_av_remove() */
typedef int (*lfi_av_remove_fn)(struct fid_av *av, fi_addr_t *fi_addr, size_t count,
				uint64_t flags);
/* fi_av_lookup() */
typedef int (*lfi_av_lookup_fn)(struct fid_av *av, fi_addr_t fi_addr, void *addr, size_t *addrlen);
/* fi_av_straddr() */
typedef const char *(*lfi_av_straddr_fn)(struct fid_av *av, const void *addr, char *buf,
					 size_t *len);
/* fi_av_set() */
typedef int (*lfi_av_av_set_fn)(struct fid_av *av, struct fi_av_set_attr *attr,
				struct fid_av_set **av_set, void *context);
/* fi_av_insert_auth_key() */
typedef int (*lfi_av_insert_auth_key_fn)(struct fid_av *av, const void *auth_key,
					 size_t auth_key_size, fi_addr_t *fi_addr, uint64_t flags);
/* fi_av_lookup_auth_key() */
typedef int (*lfi_av_lookup_auth_key_fn)(struct fid_av *av, fi_addr_t fi_addr, void *auth_key,
					 size_t *auth_key_size);
/* fi_av_set_user_id() */
typedef int (*lfi_av_set_user_id_fn)(struct fid_av *av, fi_addr_t fi_addr, fi_addr_t user_id,
				     uint64_t flags);
/* fi_av_set_union() */
typedef int (*lfi_av_set_union_fn)(struct fid_av_set *dst, const struct fid_av_set *src);
/* fi_av_set_intersect() */
typedef int (*lfi_av_set_intersect_fn)(struct fid_av_set *dst, const struct fid_av_set *src);
/* fi_av_set_diff() */
typedef int (*lfi_av_set_diff_fn)(struct fid_av_set *dst, const struct fid_av_set *src);
/* fi_av_set_insert() */
typedef int (*lfi_av_set_insert_fn)(struct fid_av_set *set, fi_addr_t addr);
/* fi_av_set_remove() */
typedef int (*lfi_av_set_remove_fn)(struct fid_av_set *set, fi_addr_t addr);
/* fi_av_set_addr() */
typedef int (*lfi_av_set_addr_fn)(struct fid_av_set *set, fi_addr_t *coll_addr);

/* Connection management */
/* fi_setname() */
typedef int (*lfi_cm_setname_fn)(struct fid *fid, void *addr, size_t addrlen);
/* fi_getname() */
typedef int (*lfi_cm_getname_fn)(struct fid *fid, void *addr, size_t *addrlen);
/* fi_getpeer() */
typedef int (*lfi_cm_getpeer_fn)(struct fid_ep *ep, void *addr, size_t *addrlen);
/* fi_connect() */
typedef int (*lfi_cm_connect_fn)(struct fid_ep *ep, const void *addr, const void *param,
				 size_t paramlen);
/* fi_listen() */
typedef int (*lfi_cm_listen_fn)(struct fid_pep *pep);
/* fi_accept() */
typedef int (*lfi_cm_accept_fn)(struct fid_ep *ep, const void *param, size_t paramlen);
/* fi_reject() */
typedef int (*lfi_cm_reject_fn)(struct fid_pep *pep, struct fid *handle, const void *param,
				size_t paramlen);
/* fi_shutdown() */
typedef int (*lfi_cm_shutdown_fn)(struct fid_ep *ep, uint64_t flags);
/* fi_join() */
typedef int (*lfi_cm_join_fn)(struct fid_ep *ep, const void *addr, uint64_t flags,
			      struct fid_mc **mc, void *context);

/* Exported functions */
/* fi_getinfo() */
typedef int (*lfi_getinfo_fn)(uint32_t version, const char *node, const char *service,
			      uint64_t flags, const struct fi_info *hints, struct fi_info **info);
/* fi_fabric() */
typedef int (*lfi_setup_fabric_fn)(struct fi_fabric_attr *attr, struct fid_fabric **fabric,
				   void *context);
/* fi_fabric2() */
typedef int (*lfi_setup_fabric2_fn)(struct fi_info *info, struct fid_fabric **fabric,
				    uint64_t flags, void *context);

/* Opening objects */
/* fi_domain() */
typedef int (*lfi_setup_domain_fn)(struct fid_fabric *fabric, struct fi_info *info,
				   struct fid_domain **dom, void *context);
/* fi_domain2() */
typedef int (*lfi_setup_domain2_fn)(struct fid_fabric *fabric, struct fi_info *info,
				    struct fid_domain **dom, uint64_t flags, void *context);
/* fi_passive_ep() */
typedef int (*lfi_setup_passive_ep_fn)(struct fid_fabric *fabric, struct fi_info *info,
				       struct fid_pep **pep, void *context);
/* fi_eq_open() */
typedef int (*lfi_setup_eq_open_fn)(struct fid_fabric *fabric, struct fi_eq_attr *attr,
				    struct fid_eq **eq, void *context);
/* fi_wait_open() */
typedef int (*lfi_setup_wait_open_fn)(struct fid_fabric *fabric, struct fi_wait_attr *attr,
				      struct fid_wait **waitset);
/* fi_av_open() */
typedef int (*lfi_setup_av_open_fn)(struct fid_domain *domain, struct fi_av_attr *attr,
				    struct fid_av **av, void *context);
/* fi_cq_open() */
typedef int (*lfi_cq_open_fn)(struct fid_domain *domain, struct fi_cq_attr *attr,
			      struct fid_cq **cq, void *context);
/* fi_cntr_open() */
typedef int (*lfi_setup_cntr_open_fn)(struct fid_domain *domain, struct fi_cntr_attr *attr,
				      struct fid_cntr **cntr, void *context);
/* fi_poll_open() */
typedef int (*lfi_setup_poll_open_fn)(struct fid_domain *domain, struct fi_poll_attr *attr,
				      struct fid_poll **pollset);
/* fi_endpoint() */
typedef int (*lfi_setup_endpoint_fn)(struct fid_domain *domain, struct fi_info *info,
				     struct fid_ep **ep, void *context);
/* fi_endpoint2() */
typedef int (*lfi_setup_endpoint2_fn)(struct fid_domain *domain, struct fi_info *info,
				      struct fid_ep **ep, uint64_t flags, void *context);
/* fi_scalable_ep() */
typedef int (*lfi_setup_scalable_ep_fn)(struct fid_domain *domain, struct fi_info *info,
					struct fid_ep **sep, void *context);
/* fi_stx_context() */
typedef int (*lfi_setup_stx_ctx_fn)(struct fid_domain *domain, struct fi_tx_attr *attr,
				    struct fid_stx **stx, void *context);
/* fi_srx_context() */
typedef int (*lfi_setup_srx_ctx_fn)(struct fid_domain *domain, struct fi_rx_attr *attr,
				    struct fid_ep **rx_ep, void *context);
/* fi_tx_context() */
typedef int (*lfi_setup_tx_ctx_fn)(struct fid_ep *sep, int index, struct fi_tx_attr *attr,
				   struct fid_ep **tx_ep, void *context);
/* fi_rx_context() */
typedef int (*lfi_setup_rx_ctx_fn)(struct fid_ep *sep, int index, struct fi_rx_attr *attr,
				   struct fid_ep **rx_ep, void *context);

/* Every object */
/* fi_close() */
typedef int (*lfi_setup_close_fn)(struct fid *fid);
/* fi_ep_bind() */
typedef int (*lfi_setup_ep_bind_fn)(struct fid *fid, struct fid *bfid, uint64_t flags);
/* fi_pep_bind() */
typedef int (*lfi_setup_pep_bind_fn)(struct fid *fid, struct fid *bfid, uint64_t flags);
/* fi_scalable_ep_bind() */
typedef int (*lfi_setup_scalable_ep_bind_fn)(struct fid *fid, struct fid *bfid, uint64_t flags);
/* fi_domain_bind() */
typedef int (*lfi_setup_domain_bind_fn)(struct fid *fid, struct fid *bfid, uint64_t flags);
/* fi_av_bind() */
typedef int (*lfi_setup_av_bind_fn)(struct fid *fid, struct fid *bfid, uint64_t flags);
/* fi_mr_bind() */
typedef int (*lfi_setup_mr_bind_fn)(struct fid *fid, struct fid *bfid, uint64_t flags);
/* fi_enable() */
typedef int (*lfi_setup_enable_fn)(struct fid *fid, int command, void *arg);
/* fi_mr_enable() */
typedef int (*lfi_setup_mr_enable_fn)(struct fid *fid, int command, void *arg);
/* fi_mr_refresh() */
typedef int (*lfi_setup_mr_refresh_fn)(struct fid *fid, int command, void *arg);
/* fi_ep_alias() */
typedef int (*lfi_setup_alias_fn)(struct fid *fid, int command, void *arg);
/* fi_control() */
typedef int (*lfi_setup_control_fn)(struct fid *fid, int command, void *arg);
/* fi_open_ops() */
typedef int (*lfi_setup_ops_open_fn)(struct fid *fid, const char *name, uint64_t flags, void **ops,
				     void *context);
/* fi_set_ops() */
typedef int (*lfi_setup_ops_set_fn)(struct fid *fid, const char *name, uint64_t flags, void *ops,
				    void *context);

/* Options and queries */
/* fi_cancel() */
typedef ssize_t (*lfi_setup_cancel_fn)(struct fid *fid, void *context);
/* fi_getopt() */
typedef int (*lfi_setup_getopt_fn)(struct fid *fid, int level, int optname, void *optval,
				   size_t *optlen);
/* fi_setopt() */
typedef int (*lfi_setup_setopt_fn)(struct fid *fid, int level, int optname, const void *optval,
				   size_t optlen);
/* fi_rx_size_left() */
typedef ssize_t (*lfi_setup_rx_size_left_fn)(struct fid_ep *ep);
/* fi_tx_size_left() */
typedef ssize_t (*lfi_setup_tx_size_left_fn)(struct fid_ep *ep);
/* fi_query_atomic() */
typedef int (*lfi_setup_query_atomic_fn)(struct fid_domain *domain, enum fi_datatype datatype,
					 enum fi_op op, struct fi_atomic_attr *attr,
					 uint64_t flags);
/* fi_query_collective() */
typedef int (*lfi_setup_query_collective_fn)(struct fid_domain *domain, enum fi_collective_op coll,
					     struct fi_collective_attr *attr, uint64_t flags);
/* fi_atomicvalid() */
typedef int (*lfi_setup_writevalid_fn)(struct fid_ep *ep, enum fi_datatype datatype, enum fi_op op,
				       size_t *count);
/* fi_fetch_atomicvalid() */
typedef int (*lfi_setup_readwritevalid_fn)(struct fid_ep *ep, enum fi_datatype datatype,
					   enum fi_op op, size_t *count);
/* fi_compare_atomicvalid() */
typedef int (*lfi_setup_compwritevalid_fn)(struct fid_ep *ep, enum fi_datatype datatype,
					   enum fi_op op, size_t *count);

/* Wait and poll sets */
/* fi_trywait() */
typedef int (*lfi_setup_trywait_fn)(struct fid_fabric *fabric, struct fid **fids, int count);
/* fi_wait() */
typedef int (*lfi_setup_wait_fn)(struct fid_wait *waitset, int timeout);
/* fi_poll() */
typedef int (*lfi_setup_poll_fn)(struct fid_poll *pollset, void **context, int count);
/* fi_poll_add() */
typedef int (*lfi_setup_poll_add_fn)(struct fid_poll *pollset, struct fid *event_fid,
				     uint64_t flags);
/* fi_poll_del() */
typedef int (*lfi_setup_poll_del_fn)(struct fid_poll *pollset, struct fid *event_fid,
				     uint64_t flags);

/* Memory. These fail as the C library's do, through errno. */
typedef void *(*lfi_mem_mmap_fn)(void *addr, size_t length, int prot, int flags, int fd,
				 off_t offset);
typedef int (*lfi_mem_munmap_fn)(void *addr, size_t length);
/* new_addr is NULL without MREMAP_FIXED. */
typedef void *(*lfi_mem_mremap_fn)(void *addr, size_t old_size, size_t new_size, int flags,
				   void *new_addr);
typedef int (*lfi_mem_madvise_fn)(void *addr, size_t length, int advice);
typedef void *(*lfi_mem_shmat_fn)(int id, const void *addr, int flags);
typedef int (*lfi_mem_shmdt_fn)(const void *addr);
typedef int (*lfi_mem_brk_fn)(void *addr);

#ifdef __cplusplus
}
#endif

#endif
