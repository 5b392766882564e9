package io.keyway.redis.commands;

import io.keyway.redis.Codecs;
import io.keyway.redis.Command;
import io.keyway.redis.Pending;
import io.keyway.redis.Pipeline;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.Transaction;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;

/** Runs a call of the blocking interface through the generated method of one form. */
enum Form {
  BLOCKING {
    @Override
    Object run(RedisConnection connection, Call call) throws Throwable {
      return call.on(BlockingCommands.class, connection);
    }
  },
  ASYNC {
    @Override
    Object run(RedisConnection connection, Call call) throws Throwable {
      try {
        return ((CompletableFuture<?>) call.on(AsyncCommands.class, connection.async())).join();
      } catch (CompletionException e) {
        throw e.getCause();
      }
    }
  },
  PIPELINE {
    @Override
    Object run(RedisConnection connection, Call call) throws Throwable {
      Pipeline pipeline = connection.pipeline();
      var pending = (Pending<?>) call.on(QueuedCommands.class, pipeline);
      pipeline.sync();
      return pending.get();
    }
  },
  TRANSACTION {
    @Override
    Object run(RedisConnection connection, Call call) throws Throwable {
      Transaction transaction = connection.multi();
      var pending = (Pending<?>) call.on(QueuedCommands.class, transaction);
      transaction.exec();
      return pending.get();
    }
  };

  abstract Object run(RedisConnection connection, Call call) throws Throwable;

  /**
   * Returns commands that run in this form and report what they send.
   *
   * @param varargs which of a method's two overloads to use, where it has two
   */
  @SuppressWarnings("unchecked")
  BlockingCommands<String, String> over(
      RedisConnection connection,
      Codecs<String, String> codecs,
      boolean varargs,
      Consumer<Command<?>> sent) {
    InvocationHandler handler =
        (self, called, arguments) -> {
          if (called.getReturnType() == Iterable.class) {
            return InvocationHandler.invokeDefault(self, called, arguments);
          }
          Method method = Overloads.choose(called, varargs);
          Object[] passed = Overloads.adapt(arguments, called, method);
          return run(
              connection,
              (type, target) ->
                  invoke(
                      type.getMethod(method.getName(), method.getParameterTypes()),
                      observed(type, target, codecs, sent),
                      passed));
        };
    return (BlockingCommands<String, String>) proxy(BlockingCommands.class, handler);
  }

  private static Object observed(
      Class<?> type, Object target, Codecs<?, ?> codecs, Consumer<Command<?>> sent) {
    return proxy(
        type,
        (self, method, arguments) -> {
          if (method.isDefault()) {
            return InvocationHandler.invokeDefault(self, method, arguments);
          } else if (method.getName().equals("codecs")) {
            return codecs;
          }
          sent.accept((Command<?>) arguments[0]);
          return invoke(method, target, arguments);
        });
  }

  private static Object proxy(Class<?> type, InvocationHandler handler) {
    return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler);
  }

  static Object invoke(Method method, Object target, Object... arguments) throws Throwable {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }

  interface Call {
    Object on(Class<?> type, Object target) throws Throwable;
  }
}
