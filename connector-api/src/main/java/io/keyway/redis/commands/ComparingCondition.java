package io.keyway.redis.commands;

enum ComparingCondition implements When.Single {
  GT,
  LT
}
