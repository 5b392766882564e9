package io.keyway.redis.dispatch.cluster;

import io.keyway.redis.dispatch.DispatchContext;
import io.keyway.redis.topology.Cluster;

/**
 * What all requests of one cluster connection share.
 *
 * @param replicaChoice selects the replica that this connection reads from; -1 for the primary
 */
record ClusterConnectionState(
    DispatchContext context,
    Cluster cluster,
    ClusterKeys keys,
    NodeDispatchers dispatchers,
    WatchedKeys watches,
    int replicaChoice) {}
