-- Evicts a cache entry, and records when, so that an older transaction does not fill it.
removeValue(KEYS[1], tonumber(ARGV[1]))
return 0
