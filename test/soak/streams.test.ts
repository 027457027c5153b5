// The damaged streams of the main suite, many more times.
process.env.ORCH_TEST_FUZZ_RUNS ??= '500';
await import('../leaks/streams.test.js');
