package io.keyway.redis.jca.tx.queue;

/**
 * Identifies one attempt to apply a block.
 *
 * @param id its member in the {@link CommitLog}, unique among all JVMs
 * @param anchor a member that the log had before the attempt, or ""
 */
record Marker(int slot, String id, long createdMillis, String anchor) {}
