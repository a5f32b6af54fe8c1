// Sets the wall clock back by an hour once the file that CLOCK_SET_BACK names is there.
const { existsSync } = require("node:fs");

const { now } = Date;
Date.now = () => now() - (existsSync(process.env.CLOCK_SET_BACK) ? 3_600_000 : 0);
