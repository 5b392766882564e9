-- Deletes the dead letter with the id ARGV[3]. Returns 1 if it existed, else 0.
return buildReply(redis.call('XDEL', deadLetters, ARGV[3]))
