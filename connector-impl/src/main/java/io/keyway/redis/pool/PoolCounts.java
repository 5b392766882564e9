package io.keyway.redis.pool;

import org.jspecify.annotations.Nullable;

/** A consistent snapshot of the counters of a {@link LeasePool}. */
public record PoolCounts(
    int sockets,
    int leased,
    int idle,
    int waiters,
    long refusals,
    long longLeases,
    long resets,
    long discards,
    long returnFailures,
    @Nullable ReturnFailure lastReturnFailure) {}
