package io.keyway.redis.test;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ManagedConnection;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/** A transaction of one thread, whose resources each commit in one phase. */
final class TestTransaction {
  /** An enlisted connection. {@code xid} is null for a local transaction. */
  private record Branch(ManagedConnection connection, @Nullable Xid xid) {
    void complete(boolean commits) throws ResourceException, XAException {
      try {
        if (xid != null) {
          XAResource resource = connection.getXAResource();
          resource.end(xid, XAResource.TMSUCCESS);
          if (commits) {
            resource.commit(xid, true);
          } else {
            resource.rollback(xid);
          }
        } else if (commits) {
          connection.getLocalTransaction().commit();
        } else {
          connection.getLocalTransaction().rollback();
        }
      } finally {
        connection.destroy();
      }
    }
  }

  private record RandomXid(UUID id) implements Xid {
    @Override
    public int getFormatId() {
      return 1;
    }

    @Override
    public byte[] getGlobalTransactionId() {
      return id.toString().getBytes(UTF_8);
    }

    @Override
    public byte[] getBranchQualifier() {
      return new byte[] {1};
    }
  }

  final Map<Object, Object> resources = new HashMap<>();

  private final List<Synchronization> synchronizations = new ArrayList<>();
  private final Map<Object, Branch> branches = new LinkedHashMap<>();
  private int status = Status.STATUS_ACTIVE;

  int getStatus() {
    return status;
  }

  boolean isOpen() {
    return status == Status.STATUS_ACTIVE || status == Status.STATUS_MARKED_ROLLBACK;
  }

  void setRollbackOnly() {
    if (isOpen()) {
      status = Status.STATUS_MARKED_ROLLBACK;
    }
  }

  void addSynchronization(Synchronization synchronization) {
    if (!isOpen()) {
      throw new IllegalStateException("the transaction has completed");
    }
    synchronizations.add(synchronization);
  }

  @Nullable ManagedConnection findEnlisted(Object key) {
    Branch branch = branches.get(key);
    return branch == null ? null : branch.connection();
  }

  void enlist(Object key, ManagedConnection connection, boolean xa) throws ResourceException {
    Xid xid = xa ? new RandomXid(UUID.randomUUID()) : null;
    try {
      if (xid != null) {
        connection.getXAResource().start(xid, XAResource.TMNOFLAGS);
      } else {
        connection.getLocalTransaction().begin();
      }
    } catch (XAException e) {
      throw new ResourceException(e);
    }
    branches.put(key, new Branch(connection, xid));
  }

  /** If it throws while the transaction is still open, the caller must roll that back. */
  void commit() {
    // By index, since a synchronization may register another.
    for (int i = 0; i < synchronizations.size() && status == Status.STATUS_ACTIVE; i++) {
      synchronizations.get(i).beforeCompletion();
    }
    if (status != Status.STATUS_ACTIVE) {
      throw new RedisException(
          Reason.ROLLED_BACK, false, "the transaction was marked for rollback");
    }
    complete(true);
  }

  void rollBackIfOpen() {
    if (isOpen()) {
      complete(false);
    }
  }

  private void complete(boolean commits) {
    status = commits ? Status.STATUS_COMMITTING : Status.STATUS_ROLLING_BACK;
    Exception failure = null;
    for (Branch branch : branches.values()) {
      try {
        branch.complete(commits && failure == null);
      } catch (ResourceException | XAException e) {
        failure = failure == null ? e : failure;
      }
    }
    int completedStatus = commits ? Status.STATUS_COMMITTED : Status.STATUS_ROLLEDBACK;
    status = failure == null ? completedStatus : Status.STATUS_UNKNOWN;
    synchronizations.forEach(synchronization -> synchronization.afterCompletion(status));
    if (failure != null) {
      throw new IllegalStateException(
          "a Redis factory failed to complete the transaction", failure);
    }
  }
}
