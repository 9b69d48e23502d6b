"""Put instances to a candidate, judge the answers, and keep count."""
