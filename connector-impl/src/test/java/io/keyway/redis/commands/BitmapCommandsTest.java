package io.keyway.redis.commands;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;

class BitmapCommandsTest extends CommandCases {
  BitmapCommandsTest() {
    super("bitmap");
  }

  @Case
  void bits() {
    assertThat(redis.setbit("b", 9, true)).isFalse();
    assertThat(redis.setbit("b", 1, true)).isFalse();
    assertThat(redis.getbit("b", 9)).isTrue();
    assertThat(redis.bitcount("b")).isEqualTo(2);
    assertThat(redis.bitcount("b", 1, -1)).isEqualTo(1);
    assertThat(redis.bitpos("b", true)).isEqualTo(1);
    assertThat(redis.bitpos("b", true, 1)).isEqualTo(9);
    assertThat(redis.bitpos("b", false, 1, 1)).isEqualTo(8);
    assertThat(redis.setbit("b", 9, false)).isTrue();
    assertThat(redis.bitpos("b", true, 1)).isNull();
  }

  @Case(redis = "7.0")
  void units() {
    redis.setbit("b", 9, true);
    assertThat(redis.bitcount("b", 0, 1, BitUnit.BIT)).isEqualTo(0);
    assertThat(redis.bitcount("b", 0, 1, BitUnit.BYTE)).isEqualTo(1);
    assertThat(redis.bitpos("b", true, 0, 1, BitUnit.BIT)).isNull();
    assertThat(redis.bitpos("b", true, 0, 1, BitUnit.BYTE)).isEqualTo(9);
  }

  @Case
  void combining() {
    Map.of(BitOp.AND, 0b0100, BitOp.OR, 0b1110, BitOp.XOR, 0b1010).forEach(this::assertCombines);
    assertThat(redis.bitopNot("out", "x")).isEqualTo(1);
    assertThat(redis.bitfieldRo("out", BitField.unsigned(4, 0))).containsExactly(0b0011L);
  }

  @Case(redis = "8.2", valkey = NEVER)
  void furtherCombinations() {
    Map.of(BitOp.DIFF, 0b1000, BitOp.DIFF1, 0b0010, BitOp.ANDOR, 0b0100, BitOp.ONE, 0b1010)
        .forEach(this::assertCombines);
  }

  @Case
  void bitFields() {
    BitField field = BitField.unsigned(8, 4);
    assertThat(
            redis.bitfield(
                "b",
                field.set(250),
                field.incrby(10, BitField.Overflow.FAIL),
                field.incrby(10),
                field.set(300, BitField.Overflow.SAT),
                field.get()))
        .containsExactly(0L, null, 4L, 4L, 255L);
    assertThat(redis.bitfieldRo("b", field, BitField.signed(8, 4))).containsExactly(255L, -1L);
  }

  private void assertCombines(BitOp operation, int expected) {
    BitField nibble = BitField.unsigned(4, 0);
    redis.bitfield("x", nibble.set(0b1100));
    redis.bitfield("y", nibble.set(0b0110));
    assertThat(redis.bitop(operation, "out", "x", "y")).isEqualTo(1);
    assertThat(redis.bitfieldRo("out", nibble)).containsExactly((long) expected);
  }
}
