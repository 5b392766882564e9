package io.keyway.redis.commands;

enum CombinedCondition implements When {
  XX_GT,
  XX_LT
}
