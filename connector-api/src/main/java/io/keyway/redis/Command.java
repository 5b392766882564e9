package io.keyway.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyway.redis.RedisException.Reason;
import java.util.Arrays;
import java.util.Collection;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A command as an immutable value: its arguments, and the decoder of its reply. The same command
 * runs blocking, asynchronously, in a pipeline or in a transaction. Define one for a command that
 * has no typed method, such as a module's:
 *
 * <pre>{@code
 * static Command<Boolean> bloomAdd(String key, String item) {
 *   return Command.named("BF.ADD").key(key).value(item).shareable().returning(Reply::asBoolean);
 * }
 * }</pre>
 *
 * @param <T> the result
 */
public final class Command<T extends @Nullable Object> {
  private static final Codecs<byte[], byte[]> BINARY = new Codecs<>(Codec.BYTES, Codec.BYTES);

  private final CommandName commandName;

  /** The builder only appends, so the first {@link #argumentCount} elements never change. */
  private final byte[][] arguments;

  private final int argumentCount;
  private final Function<Reply, T> reader;
  private final boolean raw;
  private final boolean expectsText;

  private Command(
      CommandName commandName,
      byte[][] arguments,
      int argumentCount,
      Function<Reply, T> reader,
      boolean raw,
      boolean expectsText) {
    this.commandName = commandName;
    this.arguments = arguments;
    this.argumentCount = argumentCount;
    this.reader = reader;
    this.raw = raw;
    this.expectsText = expectsText;
  }

  /** Starts a command whose keys and values are strings. For other types see {@link Codecs}. */
  public static Builder<String, String> named(String name) {
    return Codecs.STRINGS.command(name);
  }

  /** Returns a raw command: its result is the undecoded reply, even an error reply. */
  public static Command<Reply> of(String... nameAndArguments) {
    requireName(nameAndArguments.length);
    Builder<String, String> builder = named(nameAndArguments[0]);
    for (int i = 1; i < nameAndArguments.length; i++) {
      builder.arg(nameAndArguments[i]);
    }
    return builder.raw();
  }

  /** Returns a raw command with binary arguments, which are copied. */
  public static Command<Reply> of(byte[]... nameAndArguments) {
    requireName(nameAndArguments.length);
    Builder<?, ?> builder = BINARY.command(new String(nameAndArguments[0], ISO_8859_1));
    for (int i = 1; i < nameAndArguments.length; i++) {
      builder.arg(nameAndArguments[i]);
    }
    return builder.raw();
  }

  private static void requireName(int length) {
    if (length == 0) {
      throw new IllegalArgumentException("nameAndArguments must not be empty");
    }
  }

  /** Returns the command's name in upper case. */
  public String name() {
    return commandName.name;
  }

  /** Returns the number of arguments, the name included. */
  public int size() {
    return argumentCount + 1;
  }

  /** Returns an argument's bytes, which must not be changed. The name is argument 0. */
  public byte[] argument(int index) {
    return index == 0 ? commandName.bytes : arguments[Objects.checkIndex(index - 1, argumentCount)];
  }

  /** Returns whether an error reply is this command's result rather than its failure. */
  public boolean isRaw() {
    return raw;
  }

  /** Returns whether it was built with {@link Builder#shareable()}. */
  public boolean isDeclaredShareable() {
    return commandName.shareable;
  }

  /** Returns whether the reply's strings are likely to be read as text rather than as bytes. */
  public boolean expectsText() {
    return expectsText;
  }

  /** Decodes {@code reply} into the result, or throws {@link RedisException}. */
  public T read(Reply reply) {
    return reader.apply(raw ? reply : reply.orThrow());
  }

  /** Returns whether it runs a {@link Script}, by body or by hash. */
  public boolean runsScript() {
    return commandName.script != null;
  }

  /** For a command that carries a {@link Script}'s body, returns the same call by hash. */
  public @Nullable Command<T> byScriptHash() {
    if (commandName.script == null || commandName.name.startsWith("EVALSHA")) {
      return null;
    }
    byte[][] byHash = Arrays.copyOf(arguments, argumentCount);
    byHash[0] = commandName.script.sha1().getBytes(UTF_8);
    CommandName evalsha =
        CommandName.of(commandName.name.equals("EVAL") ? "EVALSHA" : "EVALSHA_RO")
            .withScript(commandName.script);
    return new Command<>(evalsha, byHash, argumentCount, reader, raw, expectsText);
  }

  /** Returns only the name, since arguments may be secrets or stored values. */
  @Override
  public String toString() {
    return commandName.toString();
  }

  /**
   * Collects a command's arguments, encoding each as it is added.
   *
   * @param <K> the type of keys and fields
   * @param <V> the type of values and members
   */
  public static final class Builder<K, V> {
    private final Codecs<K, V> codecs;
    private CommandName commandName;
    private byte[][] arguments = new byte[2][];
    private int argumentCount;

    Builder(Codecs<K, V> codecs, String name) {
      this.codecs = codecs;
      this.commandName = CommandName.of(name);
    }

    /** Adds a key or field through the key codec. */
    public Builder<K, V> key(K key) {
      return encode(codecs.keys(), key);
    }

    /** Adds keys or fields through the key codec. */
    public Builder<K, V> keys(Collection<? extends K> keys) {
      keys.forEach(this::key);
      return this;
    }

    /** Adds a value or member through the value codec. */
    public Builder<K, V> value(V value) {
      return encode(codecs.values(), value);
    }

    /** Adds values or members through the value codec. */
    public Builder<K, V> values(Collection<? extends V> values) {
      values.forEach(this::value);
      return this;
    }

    /** Adds text as UTF-8. */
    public Builder<K, V> arg(String text) {
      return encode(Codec.STRING, text);
    }

    /** Adds a copy of the bytes. */
    public Builder<K, V> arg(byte[] bytes) {
      return encode(Codec.BYTES, bytes);
    }

    /** Adds an integer. */
    public Builder<K, V> arg(long number) {
      return arg(Long.toString(number));
    }

    /** Adds a double; infinities are spelled {@code inf} and {@code -inf}. */
    public Builder<K, V> arg(double number) {
      return arg(Doubles.format(number));
    }

    /** Adds each text as UTF-8. */
    public Builder<K, V> args(Collection<String> texts) {
      texts.forEach(this::arg);
      return this;
    }

    /**
     * Adds a script's body as the first argument of EVAL or EVAL_RO. A blocking call then tries the
     * script's hash first.
     */
    public Builder<K, V> script(Script script) {
      if (argumentCount != 0
          || !(commandName.name.equals("EVAL") || commandName.name.equals("EVAL_RO"))) {
        throw new IllegalStateException("a script must be the first argument of EVAL or EVAL_RO");
      }
      commandName = commandName.withScript(script);
      return append(script.body());
    }

    /**
     * Declares that the command neither blocks nor sets state on its socket, so that it may use the
     * shared socket. Without this, a command that is not in Keyway's command table takes a lease
     * (an exclusive socket). It has no effect on commands in that table.
     */
    public Builder<K, V> shareable() {
      commandName = commandName.shareable();
      return this;
    }

    /** Builds the command. An error reply throws; {@code reader} decodes any other. */
    public <T extends @Nullable Object> Command<T> returning(Function<Reply, T> reader) {
      return build(reader, false);
    }

    /** Builds a command without a result. An error reply throws. */
    public Command<Void> returningNothing() {
      return returning(reply -> null);
    }

    /** Builds a command whose result is the undecoded reply, even an error reply. */
    public Command<Reply> raw() {
      return build(Function.identity(), true);
    }

    private <T extends @Nullable Object> Command<T> build(Function<Reply, T> reader, boolean raw) {
      return new Command<>(
          commandName, arguments, argumentCount, reader, raw, Codec.STRING.equals(codecs.values()));
    }

    private <T> Builder<K, V> encode(Codec<T> codec, T argument) {
      return append(encode(codec, argument, commandName, argumentCount + 1));
    }

    /** Static, so that the builder does not escape and the JIT can elide its allocation. */
    private static <T> byte[] encode(
        Codec<T> codec, T argument, CommandName commandName, int position) {
      if (argument == null) {
        throw new NullPointerException("argument " + position + " of " + commandName + " is null");
      }
      try {
        return Objects.requireNonNull(codec.encode(argument));
      } catch (RuntimeException e) {
        String message = "the codec could not encode argument " + position + " of " + commandName;
        // Another codec's message could quote the value.
        String detail = Codec.STRING.equals(codec) ? ": " + e.getMessage() : "";
        throw new RedisException(Reason.CODEC, false, message + detail, e);
      }
    }

    private Builder<K, V> append(byte[] argument) {
      if (argumentCount == arguments.length) {
        arguments = Arrays.copyOf(arguments, argumentCount * 3);
      }
      arguments[argumentCount++] = argument;
      return this;
    }
  }
}
