package io.keyway.redis.it.jobs;

import io.keyway.redis.Redis;
import io.keyway.redis.cdi.RunOnce;
import jakarta.annotation.PostConstruct;
import jakarta.annotation.Resource;
import jakarta.ejb.ConcurrencyManagement;
import jakarta.ejb.ConcurrencyManagementType;
import jakarta.ejb.Schedule;
import jakarta.ejb.Singleton;
import jakarta.ejb.Startup;
import jakarta.ejb.Timeout;
import jakarta.ejb.Timer;
import jakarta.ejb.TimerConfig;
import jakarta.ejb.TimerService;
import jakarta.inject.Inject;

/** Appends the next scheduled time of each run to the list {@code ticks:JOB}. */
@Singleton
@Startup
@ConcurrencyManagement(ConcurrencyManagementType.BEAN)
@NextTimeoutInterceptor.Binding
public class TickingBean {
  @Inject Redis redis;
  @Resource TimerService timers;

  @PostConstruct
  void createTimers() {
    timers.createIntervalTimer(100, 1000, new TimerConfig("interval", false));
    timers.createIntervalTimer(100, 86_400_000, new TimerConfig("daily", false));
    timers.createSingleActionTimer(100, new TimerConfig("single", false));
  }

  @RunOnce("calendar")
  @Schedule(second = "*", minute = "*", hour = "*", timezone = "Asia/Kathmandu", persistent = false)
  @SuppressWarnings("UnusedMethod")
  private void runCalendarJob() {
    redis.rpush("ticks:calendar", NextTimeoutInterceptor.NEXT_MILLIS.get());
  }

  @RunOnce("programmatic")
  @Timeout
  void runProgrammaticJob(Timer timer) {
    redis.rpush("ticks:" + timer.getInfo(), NextTimeoutInterceptor.NEXT_MILLIS.get());
  }
}
