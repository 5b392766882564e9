package io.keyway.redis.sample.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.LocalDate;
import java.time.YearMonth;
import org.junit.jupiter.api.Test;

class CheckInsTest extends RecipeTest {
  private static final LocalDate DAY = LocalDate.of(2028, 3, 1);

  @Test
  void onlyTheFirstCheckInOfADayCounts() {
    CheckIns checkIns = new CheckIns(client);

    assertThat(ConcurrentCallers.of(20, i -> checkIns.checkIn(SPECIAL_CHARACTERS_NAME, DAY)))
        .containsOnlyOnce(true);

    assertThat(checkIns.daysIn(SPECIAL_CHARACTERS_NAME, YearMonth.from(DAY))).isEqualTo(1);
    assertEveryKeyExpires();
  }

  @Test
  void aStreakCrossesMonthsAndYearsAndEndsWithAMissedDay() {
    CheckIns checkIns = new CheckIns(client);
    checkIns.checkIn("a", LocalDate.of(2027, 12, 28));
    LocalDate.of(2027, 12, 30).datesUntil(DAY).forEach(day -> checkIns.checkIn("a", day));

    assertThat(checkIns.streak("a", DAY.minusDays(1))).isEqualTo(2 + 31 + 29);
    assertThat(checkIns.streak("a", DAY)).as("today is still open").isEqualTo(2 + 31 + 29);
    assertThat(checkIns.streak("a", DAY.plusDays(1))).isZero();
    assertThat(checkIns.daysIn("a", YearMonth.of(2027, 12))).isEqualTo(3);
  }
}
