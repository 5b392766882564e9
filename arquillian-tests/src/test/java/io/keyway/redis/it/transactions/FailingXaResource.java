package io.keyway.redis.it.transactions;

import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/** An XA resource whose prepare and commit throw the given error code, unless that is XA_OK. */
record FailingXaResource(int prepareCode, int commitCode) implements XAResource {
  @Override
  public int prepare(Xid xid) throws XAException {
    throwUnlessOk(prepareCode);
    return XA_OK;
  }

  @Override
  public void commit(Xid xid, boolean onePhase) throws XAException {
    throwUnlessOk(commitCode);
  }

  private static void throwUnlessOk(int errorCode) throws XAException {
    if (errorCode != XA_OK) {
      throw new XAException(errorCode);
    }
  }

  @Override
  public boolean isSameRM(XAResource other) {
    return false;
  }

  @Override
  public Xid[] recover(int flags) {
    return new Xid[0];
  }

  @Override
  public void rollback(Xid xid) {}

  @Override
  public void forget(Xid xid) {}

  @Override
  public int getTransactionTimeout() {
    return 0;
  }

  @Override
  public boolean setTransactionTimeout(int seconds) {
    return false;
  }

  @Override
  public void start(Xid xid, int flags) {}

  @Override
  public void end(Xid xid, int flags) {}
}
