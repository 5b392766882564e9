package io.keyway.redis.commands;

/**
 * The result of WAITAOF: which servers have synced a connection's writes to the append-only file.
 *
 * @param local whether the server itself has
 * @param replicas how many replicas have
 */
public record WaitAofResult(boolean local, long replicas) {}
