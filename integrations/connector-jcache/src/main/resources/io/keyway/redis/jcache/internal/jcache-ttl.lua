-- Returns the PTTL of an entry's value. A key without a value counts as missing.
return redis.call('HEXISTS', KEYS[1], 'value') == 1 and redis.call('PTTL', KEYS[1]) or -2
