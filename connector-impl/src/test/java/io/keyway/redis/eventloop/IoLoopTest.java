package io.keyway.redis.eventloop;

import static io.keyway.redis.Polling.waitUntil;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.Command;
import io.keyway.redis.transport.Request;
import io.keyway.redis.util.Deadline;
import io.netty.channel.nio.NioIoOps;
import io.netty.channel.nio.NioSelectableChannelIoHandle;
import io.netty.util.concurrent.FastThreadLocal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Ownership transfer, with a pipe as the socket: each byte is one reply. The timeout is below the
 * loop's longest select, so a lost wake-up fails the test. Each test has a new thread, because one
 * with Netty thread-locals cannot borrow the loop.
 */
@Timeout(value = 50, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class IoLoopTest {
  private static final int MAX_CALLS = 100_000;

  private final Thread loopThread = Thread.ofPlatform().daemon().unstarted(this::runLoop);
  private final IoLoop loop = new IoLoop(loopThread);
  private final Queue<Request> inFlight = new ArrayDeque<>();
  private final CompletableFuture<Thread> pushReader = new CompletableFuture<>();
  private Pipe pipe;

  private void runLoop() {
    loop.run();
  }

  @BeforeEach
  void startLoop() throws Exception {
    NettyCleanup.loadNetty();
    pipe = Pipe.open();
    pipe.source().configureBlocking(false);
    loopThread.start();
    CompletableFuture.runAsync(
            () -> loop.register(new ReplyReader()).getNow().submit(NioIoOps.READ), loop)
        .get();
  }

  @AfterEach
  void stopLoop() throws Exception {
    loop.stop();
    loopThread.join();
    pipe.sink().close();
    pipe.source().close();
  }

  @Test
  void lendsTheLoopOnlyAfterEightUncontendedCalls() {
    for (int i = 0; i < 8; i++) {
      assertThat(callBlocking()).isSameAs(loopThread);
    }
    callUntilBorrowed(_ -> writeReply());
  }

  @Test
  void borrowerIsTheOnlyOwner() {
    var exclusive = new CompletableFuture<Boolean>();
    callUntilBorrowed(_ -> {
      exclusive.complete(loop.inEventLoop() && !loop.inEventLoop(loopThread));
      writeReply();
    });
    assertThat(exclusive).isCompletedWithValue(true);
    assertThat(loop.inEventLoop()).isFalse();
  }

  @Test
  void asynchronousCallsDoNotStartLending() {
    for (int i = 0; i < 200; i++) {
      Thread caller = Thread.currentThread();
      Request request = newRequest(_ -> LockSupport.unpark(caller));
      assertThat(call(request, _ -> writeReply())).isSameAs(loopThread);
    }
  }

  @Test
  void taskSubmittedByABorrowerRunsOnTheLoopThread() throws Exception {
    var runner = new CompletableFuture<Thread>();
    callUntilBorrowed(_ -> {
      loop.execute(() -> runner.complete(Thread.currentThread()));
      writeReply();
    });
    assertThat(runner.get()).isSameAs(loopThread);
  }

  @Test
  void timerScheduledByABorrowerRunsOnTheLoopThread() throws Exception {
    var runner = new CompletableFuture<Thread>();
    callUntilBorrowed(_ -> {
      var _ = loop.schedule(() -> runner.complete(Thread.currentThread()), 2, MILLISECONDS);
      writeReply();
    });
    for (int i = 0; i < MAX_CALLS && !runner.isDone(); i++) {
      callBlocking();
    }
    assertThat(runner.get()).isSameAs(loopThread);
  }

  @Test
  void loopThreadCompletesARequestThatOutlastsTheBorrowTimeout() {
    var replyWriter = new CompletableFuture<Void>();
    callUntilBorrowed(_ ->
        Thread.ofPlatform()
            .start(() -> {
              waitUntil(() -> loop.inEventLoop(loopThread));
              replyWriter.complete(null);
              writeReply();
            }));
    assertThat(replyWriter).isDone();
  }

  @Test
  void noWakeUpIsLostWhileOwnershipChanges() throws Exception {
    for (int round = 0; round < 200; round++) {
      callUntilBorrowed(_ -> writeReply());
      var task = new FutureTask<>(Thread::currentThread);
      var secondCall = new FutureTask<>(this::callBlocking);
      Thread.ofPlatform()
          .start(() -> {
            loop.execute(task);
            secondCall.run();
          });
      callBlocking();
      assertThat(task.get()).isSameAs(loopThread);
      assertThat(secondCall.get()).isNotNull();
    }
  }

  @Test
  void loopThreadReclaimsAnIdleLoopAndReadsPushes() throws Exception {
    callUntilBorrowed(_ -> writeReply());
    writeReply();
    assertThat(pushReader.get()).isSameAs(loopThread);
  }

  @Test
  void virtualThreadNeverBorrows() throws Exception {
    var calls = new FutureTask<Void>(this::assertNeverBorrows, null);
    Thread.ofVirtual().start(calls);
    calls.get();
  }

  @Test
  void threadWithNettyThreadLocalsNeverBorrows() {
    var local = new FastThreadLocal<String>();
    local.set("value");
    assertNeverBorrows();
    assertThat(local.get()).isEqualTo("value");
  }

  @Test
  void stopRunsQueuedTasksAndThenRejectsNewOnes() throws Exception {
    var nested = new FutureTask<>(Thread::currentThread);
    callUntilBorrowed(_ -> {
      writeReply();
      loop.stop();
      loop.execute(() -> loop.execute(nested));
    });
    loopThread.join();
    assertThat(nested.resultNow()).isSameAs(loopThread);
    assertThat(loop.isTerminated()).isTrue();
    assertThat(loop.tryExecute(() -> {})).isFalse();
  }

  @Test
  void timerRunsAgainAfterOutOfMemoryError() throws Exception {
    var attemptCount = new AtomicInteger();
    var finished = new CompletableFuture<Integer>();
    LoopTimer.start(
        loop,
        0,
        () -> {
          if (attemptCount.incrementAndGet() < 3) {
            throw new OutOfMemoryError("simulated");
          }
          finished.complete(attemptCount.get());
        });
    assertThat(finished.get()).isEqualTo(3);
  }

  @Test
  void deferredTimersRunInOrderAndNotEarlyUnlessCancelled() throws Exception {
    long delayNanos = 5 * DeferredTimers.DEFERRAL_NANOS;
    long startNanos = System.nanoTime();
    var fired = new LinkedBlockingQueue<Integer>();
    for (int i = 0; i < 6; i++) {
      int index = i;
      LoopTimer timer = LoopTimer.start(loop, delayNanos * (1 + i / 2), () -> fired.add(index));
      if (index % 2 == 0) {
        timer.cancel();
      }
    }

    assertThat(fired.take()).isOne();
    assertThat(System.nanoTime() - startNanos).isGreaterThanOrEqualTo(delayNanos);
    assertThat(fired.take()).isEqualTo(3);
    assertThat(fired.take()).isEqualTo(5);
  }

  @Test
  void retriesOfATaskThatAlwaysFailsAreBounded() throws Exception {
    var attemptCount = new AtomicInteger();
    loop.executeOrRetry(
        RetryableTask.of(() -> {
          attemptCount.incrementAndGet();
          throw new StackOverflowError();
        }));
    loop.stop();
    loopThread.join();
    assertThat(attemptCount).hasValueBetween(2, 100);
  }

  @Test
  void loopOutlivesAFailingLogHandler() throws Exception {
    Logger logger = Logger.getLogger(IoLoop.class.getName());
    logger.setFilter(_ -> {
      throw new NoClassDefFoundError("simulated");
    });
    try {
      loop.execute(() -> {
        throw new IllegalStateException("simulated");
      });
      CompletableFuture.runAsync(() -> {}, loop).get();
      assertThat(callBlocking()).isSameAs(loopThread);
    } finally {
      logger.setFilter(null);
    }
  }

  private void assertNeverBorrows() {
    for (int i = 0; i < 500; i++) {
      assertThat(callBlocking()).isSameAs(loopThread);
    }
  }

  /** Repeats calls until the caller flushes one, and has {@code onBorrowed} reply to that one. */
  private void callUntilBorrowed(Consumer<Request> onBorrowed) {
    Thread caller = Thread.currentThread();
    Consumer<Request> server =
        request -> {
          if (caller.equals(Thread.currentThread())) {
            onBorrowed.accept(request);
          } else {
            writeReply();
          }
        };
    for (int i = 0; i < MAX_CALLS; i++) {
      if (call(newRequest(null), server).equals(caller)) {
        return;
      }
    }
    throw new AssertionError("the caller did not borrow the loop in " + MAX_CALLS + " calls");
  }

  private Thread callBlocking() {
    return call(newRequest(null), _ -> writeReply());
  }

  /** Waits for the request to complete, and returns the thread that flushed it. */
  private Thread call(Request request, Consumer<Request> server) {
    var flusher = new CompletableFuture<Thread>();
    loop.scheduleFlush(
        RetryableTask.of(() -> {
          flusher.complete(Thread.currentThread());
          request.markSent(System.nanoTime());
          inFlight.add(request);
          loop.addInFlight(1);
          server.accept(request);
        }));
    loop.borrowOrWake(request);
    while (!request.isDone() && !Thread.currentThread().isInterrupted()) {
      LockSupport.park();
    }
    assertThat(request.isDone()).isTrue();
    return flusher.resultNow();
  }

  private static Request newRequest(Consumer<Request> listener) {
    Command<?> ping = Command.of("PING");
    Deadline deadline = Deadline.after(Duration.ofMinutes(1));
    return listener == null
        ? Request.blocking(ping, deadline)
        : Request.async(ping, deadline, listener);
  }

  private void writeReply() {
    try {
      pipe.sink().write(ByteBuffer.allocate(1));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private final class ReplyReader extends NioSelectableChannelIoHandle<Pipe.SourceChannel> {
    ReplyReader() {
      super(pipe.source());
    }

    @Override
    protected void handle(Pipe.SourceChannel channel, SelectionKey key) {
      try {
        while (channel.read(ByteBuffer.allocate(1)) > 0) {
          Request request = inFlight.poll();
          if (request == null) {
            pushReader.complete(Thread.currentThread());
          } else {
            loop.addInFlight(-1);
            loop.completeAfterIteration(request);
          }
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
