/*
 * The result file: one per process, mapped shared, so it is current whenever the process dies.
 *
 * A header is followed by chunks, each aligned to 8 bytes. A chunk is a fixed part, which starts
 * with struct chunk, and a tail of NUL-terminated strings or of numbers. Chunks are only appended,
 * and header.used moves past a chunk once it is whole.
 *
 * The format grows without a new version: a reader skips chunk types that it does not know, and
 * reads the members that a shorter fixed part lacks as zero. So members are only ever appended.
 */
#ifndef LFI_RESULTS_LAYOUT_H
#define LFI_RESULTS_LAYOUT_H

#include <stdint.h>

#include "base/compat.h"

#define RESULT_MAGIC "\211LFI\r\n\032\n"
#define RESULT_VERSION 1
#define RESULT_BYTE_ORDER UINT32_C(0x01020304)
/* Files are named PROGRAM.HOST.PID[.N].lfi. */
#define RESULT_SUFFIX ".lfi"

enum result_flag {
	RESULT_EXITED = 1 << 0, /* the process ran its destructors */
	/* The mapping holds an exclusive flock(), which ends with the process or its exec. */
	RESULT_LOCKED = 1 << 1,
	/* Each rule that applies has a rank or host selector, so other ranks may have no file. */
	RESULT_PICKED = 1 << 2,
	/* The file could not grow in time, so chunks may be missing or out of date. */
	RESULT_INCOMPLETE = 1 << 3,
};

struct result_header {
	char magic[8] NONSTRING;
	uint32_t byte_order;
	uint32_t version;
	uint32_t header_size; /* where the first chunk starts */
	uint32_t flags;	      /* enum result_flag */
	uint64_t used;	      /* where the last chunk ends */
	uint64_t size;	      /* the file is at least this long, unless it was cut */
	int32_t pid;
	int32_t rank;	      /* -1 for none */
	uint64_t start_ticks; /* field 22 of /proc/PID/stat; tells a reused pid apart */
	uint64_t opened_ns;   /* wall clock, when the file was made */
	uint64_t exited_ns;   /* wall clock, with RESULT_EXITED */
	uint32_t job_size;    /* the number of ranks; 0 if it is not known */
	uint32_t reserved;
};

enum chunk_type {
	CHUNK_PADDING = 1,
	CHUNK_PROCESS = 2,
	CHUNK_RULE = 3,
	CHUNK_CHANNEL = 4,
	CHUNK_COUNTS = 5,
	CHUNK_COVERAGE = 6,
	CHUNK_OBJECTS = 7,
	CHUNK_WARNING = 8,
	CHUNK_DELAYS = 9,
	CHUNK_ORIGIN = 10,
	CHUNK_SHAPE = 11,
	CHUNK_RING = 12,
	CHUNK_TRACKING = 13,
	CHUNK_PENDING = 14,
	CHUNK_LATENCIES = 15,
	CHUNK_PEER = 16,
	CHUNK_NAME = 17,
	CHUNK_LINEAGE = 18,
	CHUNK_LIBRARY = 19,
	CHUNK_DOMAIN = 20,
	CHUNK_REFUSAL = 21,
	CHUNK_ERROR = 22,
	CHUNK_COUNTER = 23,
	CHUNK_REGISTRATIONS = 24,
	CHUNK_THREAD = 25,
	CHUNK_MODULE = 26,
	CHUNK_STACK = 27,
	CHUNK_AWAITED = 28,
	CHUNK_LINK = 29,
	CHUNK_FINDING = 30,
	CHUNK_WAITS = 31,
	CHUNK_ENDPOINT = 32,
};

struct chunk {
	uint16_t type;	     /* enum chunk_type */
	uint16_t fixed_size; /* where the tail starts */
	uint32_t size;	     /* where the next chunk starts */
};

/* Strings: program, host, boot id, run id (from `lfi run`, or empty), command line. */
struct process_chunk {
	struct chunk chunk;
};

enum rule_flag {
	RULE_APPLIES = 1 << 0,	  /* the program, rank, host, cmdline and env selectors match */
	RULE_BOUND = 1 << 1,	  /* so did the provider and endpoint type of some object */
	RULE_UNCOUNTED = 1 << 2,  /* it has no shim that could count: RULE_BOUND is all there is */
	RULE_SWITCHABLE = 1 << 3, /* it heeds rule_chunk.disarmed */
	RULE_PICKS_PROVIDER = 1 << 4, /* it has a provider selector */
	RULE_ONLY_MEMORY = 1 << 5,    /* its ops are all of the mem family, and need no fabric */
	RULE_PICKS_DOMAIN = 1 << 6,   /* it has a domain selector */
	RULE_PER_MESSAGE = 1 << 7,
	RULE_DELAYS = 1 << 8, /* it heeds time_ns and jitter_ns of its tuning */
	RULE_LINKS = 1 << 9,  /* it heeds all of its tuning but time_ns */
	RULE_PICKS_ADDRESS = 1 << 10,
};

/* Why a fault rule did nothing to a post. A new one needs a new member of struct rule_chunk. */
enum miss {
	MISS_UNSIGNALLED, /* it fired, but the post has no completion entry to act on */
	MISS_OVERRULED,	  /* it fired, but an earlier rule had settled how the post ends */
	MISS_CLAIMED,	  /* it passed over a receive with FI_CLAIM */
	MISS_TRIGGERED,	  /* it passed over a post with FI_TRIGGER */
	MISS_COLLECTIVE,  /* a link passed over a collective */
	MISS_MANY_LINKS,  /* the transmit had met MAX_LINKS links already */
	MISS_DEVICE,	  /* it would have had to copy device memory */
	MISS_NO_COPY,	  /* it had no room for a copy, or could not register one */
	MISS_TOO_SHORT,	  /* the payload has no byte to corrupt */
	MISS_COUNT
};

/* The options of a rule that `lfi set` writes from outside, a word at a time. */
struct tuning {
	uint64_t time_ns;
	uint64_t jitter_ns; /* a time or a latency is spread evenly over this much either way */
	uint64_t latency_ns;
	uint64_t rate; /* in bits a second; 0 for no limit */
	uint64_t down; /* 0 or 1 */
};

/*
 * One for every rule of the config, in order. Strings: name, place (FILE:LINE), actions and, if
 * it applies, its keys as in struct rule.
 *
 * Each matching call takes a numbered ticket, and gives it back if it ends in -FI_EAGAIN:
 *   matched = issued - spare_quiet - spare_firing    fired = issued_firing - spare_firing
 * A rule that only counts takes no tickets; see struct coverage_chunk.
 */
struct rule_chunk {
	struct chunk chunk;
	uint32_t index;
	uint32_t flags; /* enum rule_flag */
	uint64_t issued;
	uint64_t issued_firing;
	uint64_t spare_quiet;
	uint64_t spare_firing;
	uint32_t disarmed;    /* 0 or 1; `lfi arm` and `lfi disarm` write it from outside */
	uint32_t switched;    /* how often they have changed it */
	uint64_t undelivered; /* of those fired: receives that were to fail, and got no message */
	uint64_t signal;      /* that its `kill` has sent to the process; 0 for none */
	struct tuning tuning;
	uint64_t misses[MISS_COUNT];
	/* Wall clock, of a rule with a fault, a delay or a link; 0 until it has acted. */
	uint64_t first_fired_ns;
	uint64_t last_fired_ns;
};

enum message_kind {
	MESSAGE_UNTAGGED,
	MESSAGE_TAGGED,
	MESSAGE_KIND_COUNT
};

/*
 * A provider and an endpoint type, numbered from 0 in file order; it precedes the chunks that
 * name it. Strings: provider, endpoint type. Either is empty for a call that has none.
 * Rules with a domain selector make one for each domain, with equal strings; a reader sums them.
 */
struct channel_chunk {
	struct chunk chunk;
	uint32_t index;
	uint32_t tracked_receives; /* BIT(enum message_kind), where `track` sees every receive */
};

#define SIZE_BUCKETS 64

/* Bucket 0 holds size 0, and bucket N the sizes from 2^(N-1) up. */
static inline uint64_t size_bucket(uint64_t bytes)
{
	return 63 - (uint64_t)(uint32_t)__builtin_clzll(bytes * 2 + 1);
}

/*
 * One thread's calls of one op on one channel; a reader sums those with equal channel and op.
 * The tail is uint64_t ok[buckets]: the successful calls by size. An op without a size has one
 * bucket.
 */
struct counts_chunk {
	struct chunk chunk;
	char op_name[32]; /* "fi_tsend" */
	uint16_t op;	  /* the writer's number for it: only for struct coverage_chunk */
	uint16_t channel;
	uint32_t buckets;
	uint64_t again;
	uint64_t errors;
	uint64_t injected;
	uint64_t bytes;
	uint64_t total_ns; /* in the calls of setup, mr, av and cm, under `profile` */
};

/*
 * A rule that counts every call of some ops has matched, and fired on, their ok and failed calls.
 * The tail is a bit mask of counts_chunk.op, in uint64_t words.
 */
struct coverage_chunk {
	struct chunk chunk;
	uint32_t rule;
	uint32_t channel;
};

/* The objects of one kind on one channel. String: the kind, such as "fabric" or "endpoint". */
struct objects_chunk {
	struct chunk chunk;
	uint32_t channel;
	uint32_t reserved;
	uint64_t opened;
	uint64_t closed;
	uint64_t busy; /* closes that the provider refused with -FI_EBUSY */
};

/*
 * A histogram of times has TIME_STEPS buckets for each power of two, so a bucket is at most 1/32
 * wide. The last holds all from about 37 minutes up.
 */
#define TIME_STEP_BITS 5
#define TIME_STEPS (1 << TIME_STEP_BITS)
#define TIME_BUCKETS (37 * TIME_STEPS)

static inline uint32_t time_bucket(uint64_t ns)
{
	const uint32_t shift = (63 ^ (uint32_t)__builtin_clzll(ns | TIME_STEPS)) - TIME_STEP_BITS;
	const uint64_t bucket = (uint64_t)shift * TIME_STEPS + (ns >> shift);

	return bucket < TIME_BUCKETS ? (uint32_t)bucket : TIME_BUCKETS - 1;
}

/* The least time in @bucket. */
static inline uint64_t time_bucket_start(uint32_t bucket)
{
	const uint32_t shift = bucket < TIME_STEPS ? 0 : bucket / TIME_STEPS - 1;

	return (uint64_t)(bucket - shift * TIME_STEPS) << shift;
}

/* The delays that a rule achieved. The tail is uint64_t count[TIME_BUCKETS]. */
struct delays_chunk {
	struct chunk chunk;
	uint32_t rule;
	uint32_t reserved;
	uint64_t asked_ns; /* its time= */
	uint64_t total_ns;
	uint64_t max_ns;
};

/*
 * Where a fault rule first fired; written only under `lfi sweep`. Strings: the op, and then for
 * each frame of the stack outside lfi, innermost first, "ADDRESS PATH": a return address as the
 * object file numbers it, in hex, and that file.
 */
struct origin_chunk {
	struct chunk chunk;
	uint32_t rule;
	uint32_t frames;
};

/* How a warning begins that is a finding. */
#define WARNING_UNMAPPED "memory was unmapped while still registered"

/* Something that lfi could not do, or a fault that it saw in the program. String: the message. */
struct warning_chunk {
	struct chunk chunk;
};

#endif
