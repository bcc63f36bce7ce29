export default { test: { environment: "happy-dom", css: true, testTimeout: 30_000 } };
