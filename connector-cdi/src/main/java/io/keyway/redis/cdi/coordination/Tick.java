package io.keyway.redis.cdi.coordination;

import jakarta.ejb.NoMoreTimeoutsException;
import jakarta.ejb.ScheduleExpression;
import jakarta.ejb.Timer;
import java.util.Date;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One scheduled time of one timer.
 *
 * <p>A timer does not report the time that it is firing for, only the following one. That
 * identifies the tick equally well, and the container has computed it from the schedule and its
 * time zone, so it does not depend on when this node fires or retries.
 *
 * @param info the text of the timer's info, or "" if it has none
 * @param timerId equal on all nodes for timers with the same schedule and info
 * @param nextMillis the following scheduled time, or 0 for a {@code FINAL} tick
 */
@SuppressWarnings("JavaUtilDate") // The timer API uses Date.
record Tick(Kind kind, String info, String timerId, long nextMillis) {
  /** Selects the rule in job-claim.lua. */
  enum Kind {
    CALENDAR,
    INTERVAL,
    /** A single-action timer's timeout, or the last one of a schedule. */
    FINAL
  }

  /**
   * {@code containerTimer} is the {@link InvocationContext#getTimer} of the job {@code jobName}.
   */
  static Tick of(Object containerTimer, String jobName) {
    Timer timer = (Timer) containerTimer;
    Date next = findNextTimeout(timer); // First, since WildFly advances it while the method runs.
    String info = formatInfo(timer.getInfo(), jobName);
    if (timer.isCalendarTimer()) {
      ScheduleExpression schedule = timer.getSchedule();
      String timerId = formatSchedule(schedule) + ":" + info;
      Date end = schedule.getEnd();
      return next == null
          ? new Tick(
              Kind.FINAL, info, (end == null ? "last" : end.getTime() / 1000) + " " + timerId, 0)
          : new Tick(Kind.CALENDAR, info, timerId, next.getTime() / 1000 * 1000);
    }
    if (next != null && next.getTime() > System.currentTimeMillis()) {
      return new Tick(Kind.INTERVAL, info, ":" + info, next.getTime());
    }
    // Liberty reports a single-action timer's own expiration as its next. An interval timer that is
    // a whole interval late looks the same. It has the same ID, so its earlier claims skip the
    // tick.
    if (next == null && info.isEmpty()) {
      throw new IllegalStateException(
          "@RunOnce "
              + jobName
              + ": a single-action timer needs an info that identifies it on all nodes");
    }
    return new Tick(Kind.FINAL, info, ":" + info, 0);
  }

  private static String formatInfo(@Nullable Object info, String jobName) {
    if (info != null && !KeyText.isSupported(info.getClass())) {
      throw new IllegalStateException(
          "@RunOnce %s: a timer's info must be %s, but is a %s"
              .formatted(jobName, KeyText.SUPPORTED_TYPES, info.getClass().getName()));
    }
    return KeyText.format(Stream.ofNullable(info));
  }

  private static @Nullable Date findNextTimeout(Timer timer) {
    try {
      return timer.getNextTimeout();
    } catch (NoMoreTimeoutsException _) {
      return null;
    }
  }

  /** Omits the start and the end, which each node may have derived from its own start time. */
  private static String formatSchedule(ScheduleExpression schedule) {
    return String.join(
            " ",
            schedule.getSecond(),
            schedule.getMinute(),
            schedule.getHour(),
            schedule.getDayOfMonth(),
            schedule.getMonth(),
            schedule.getDayOfWeek(),
            schedule.getYear(),
            Objects.requireNonNullElse(schedule.getTimezone(), ""))
        .strip();
  }
}
