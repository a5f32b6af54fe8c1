// What people type after `start`, and what it should do. The phrases and their results are model-labelled.
// They are read at 10:00 UTC on Wednesday 3 June 2026.

/** The text, its interval, and its prompt where that is not "check CI". "=" is the whole text. */
export const LOOPS = `
hourly check CI | 1h
RRULE:FREQ=MINUTELY;INTERVAL=20 check CI | 20m
FREQ=HOURLY;INTERVAL=5;BYDAY=SU,MO,TU,WE,TH,FR,SA check CI | 5h
check CI once a day | 1d
2 hrs check CI | 2h
1.5h check CI | 1h30m
every five minutes check CI | 5m
５m check CI | 5m
check CI every 2 hours and fix failures | 2h | =
30d tidy branches | 30d | tidy branches
/loop 1m check CI | 1m
$loop 2H check CI | 2h
1s check CI | 1m
61s check CI | 2m
5m: check CI | 5m
5m - check CI | 5m
1h 30m check CI | 1h30m
5 minutes check CI | 5m
ten minutes check CI | 10m
2w check CI | 14d
3d tidy branches | 3d | tidy branches
Every 20 min, check CI | 20m
EVERY  2   HOURS check CI | 2h
every half hour check CI | 30m
every half an hour check CI | 30m
every quarter of an hour check CI | 15m
every hour and a half check CI | 1h30m
every two and a half hours check CI | 2h30m
every forty-five minutes check CI | 45m
every other day check CI | 2d
every other hour check CI | 2h
every fortnight check CI | 14d
check CI every second day | 2d
check CI every 3rd hour | 3h
check CI with a 5 minute interval | 5m
5m weekly report check | 5m | weekly report check
5m central server check | 5m | central server check
5m retry the job 3 times | 5m | retry the job 3 times
each hour check CI | 1h
every minute check CI | 1m
every day check CI | 1d
daily check CI | 1d
half-hourly check CI | 30m
weekly summary of open PRs | 7d | summary of open PRs
twice a day check CI | 12h
check CI three times a day | 8h
check CI 4x per hour | 15m
check CI twice daily | 12h
check CI once every 3 hours | 3h
check CI every 1 hour 30 minutes. | 1h30m
check CI every 2 hours and 15 minutes | 2h15m
check CI every 2 weeks | 14d
check CI, every 15 mins! | 15m
check CI (every 5m) | 5m
check CI "every 5m" | 5m
check CI hourly | 1h
check CI on a daily basis | 1d
check CI at 15-minute intervals | 15m
check CI ｅｖｅｒｙ　２ｈ | 2h
check CI hourly and tell me what is red | 1h | =
Check CI every hour. Fix what fails. | 1h | =
please every 10 minutes look at the queue | 10m | =
run every 5m: check CI | 5m | =
tell me what changed every hour | 1h | tell me what changed
check if the deploy has finished every 5 minutes | 5m | check if the deploy has finished
list the PRs merged today every hour | 1h | list the PRs merged today
run the nightly tests every 6 hours | 6h | run the nightly tests
every 5m 3 jobs need a look | 5m | 3 jobs need a look
5m is the build done? | 5m | is the build done?
5m say what ran every 2 hours | 5m | say what ran every 2 hours
5m fix the daily report script | 5m | fix the daily report script
1h find out why the job failed at 3am | 1h | find out why the job failed at 3am
５ｍ ﬁx the ½ width ＵＩ | 5m | ﬁx the ½ width ＵＩ
`;

/** The text, its next times, and its prompt. One time means that there are no more. */
export const SCHEDULES = `
every weekday at 9am triage issues | 06-04T09:00 06-05T09:00 06-08T09:00 | triage issues
daily 09:00 list reviews | 06-04T09:00 06-05T09:00 | list reviews
*/5 * * * * check CI | 06-03T10:05 06-03T10:10
every day at 9am read the changelog | 06-04T09:00 06-05T09:00 | read the changelog
in 30m check the rollout | 06-03T10:30 | check the rollout
at 5pm push the release | 06-03T17:00 | push the release
tomorrow 9:00 check CI | 06-04T09:00
every weekday at 9 summarise new issues | 06-04T09:00 06-05T09:00 06-08T09:00 | summarise new issues
check CI every morning at 8 | 06-04T08:00 06-05T08:00
every evening at 6 check CI | 06-03T18:00 06-04T18:00
every night at 2 check CI | 06-04T02:00 06-05T02:00
nightly at 11 check CI | 06-03T23:00 06-04T23:00
at 9:30 a.m. every day check CI | 06-04T09:30 06-05T09:30
daily at noon check CI | 06-03T12:00 06-04T12:00
daily at midnight check CI | 06-04T00:00 06-05T00:00
daily at 12am check CI | 06-04T00:00 06-05T00:00
daily at half past nine check CI | 06-04T09:30 06-05T09:30
daily at quarter to 5pm check CI | 06-03T16:45 06-04T16:45
daily at 7.15pm check CI | 06-03T19:15 06-04T19:15
daily 9:00,17:00 check CI | 06-03T17:00 06-04T09:00
every day at 9:30am and 5pm check CI | 06-03T17:00 06-04T09:30 06-04T17:00
twice a day at 9 and 17 check CI | 06-03T17:00 06-04T09:00
mondays 9:00 check CI | 06-08T09:00 06-15T09:00
check CI on Mondays and Thursdays at 6pm | 06-04T18:00 06-08T18:00
monday to friday 9:00 check CI | 06-04T09:00 06-05T09:00 06-08T09:00
Mon–Fri 9am check CI | 06-04T09:00 06-05T09:00 06-08T09:00
mon/wed/fri at 11 check CI | 06-03T11:00 06-05T11:00 06-08T11:00
sat-mon 9:00 check CI | 06-06T09:00 06-07T09:00 06-08T09:00 06-13T09:00
fri 16:00 check CI | 06-05T16:00 06-12T16:00
every Friday afternoon at 4 check CI | 06-05T16:00 06-12T16:00
weekends at 10am check CI | 06-06T10:00 06-07T10:00
every business day at 8:45 check CI | 06-04T08:45 06-05T08:45 06-08T08:45
every day except friday at 9 check CI | 06-04T09:00 06-06T09:00
weekly on tuesday at 9 check CI | 06-09T09:00 06-16T09:00
every other thursday at 9 check CI | 06-04T09:00 06-18T09:00
every 2 weeks on monday at 9am check CI | 06-08T09:00 06-22T09:00
every 3 days at 8pm check CI | 06-03T20:00 06-06T20:00
monthly on the 1st at 9am check CI | 07-01T09:00 08-01T09:00
on the 1st and 15th of every month at 9 check CI | 06-15T09:00 07-01T09:00
check CI on the first monday of the month at 9 | 07-06T09:00 08-03T09:00
quarterly on the 1st at 9 check CI | 07-01T09:00 10-01T09:00
every year on March 3 at noon check CI | 03-03T12:00 03-03T12:00
hourly at :15 check CI | 06-03T10:15 06-03T11:15
every hour on the hour check CI | 06-03T11:00 06-03T12:00
every 4 hours from 9 to 5 on weekdays check CI | 06-03T13:00 06-03T17:00 06-04T09:00
every 30 minutes between 9am and 10:30am check CI | 06-03T10:30 06-04T09:00
every 12h on weekends check CI | 06-06T00:00 06-06T12:00
every 12h check CI on weekends | 06-06T00:00 06-06T12:00
every weekday check CI at 9am | 06-04T09:00 06-05T09:00 06-08T09:00
daily check CI at 9am | 06-04T09:00 06-05T09:00
at 9am check CI every day | 06-04T09:00 06-05T09:00
check the nightly at 11am | 06-03T11:00 | check the nightly
daily 9:00 Europe/Paris check CI | 06-04T07:00 06-05T07:00
check CI daily at 9am UTC | 06-04T09:00 06-05T09:00
CRON_TZ=Asia/Tokyo 0 9 * * * check CI | 06-04T00:00 06-05T00:00
cron "0 9 * * mon" check CI | 06-08T09:00 06-15T09:00
check CI 0 9 * * 1-5 | 06-04T09:00 06-05T09:00
every 9am check CI | 06-04T09:00 06-05T09:00
every midnight check CI | 06-04T00:00 06-05T00:00
check CI every 9:30 on fridays | 06-05T09:30 06-12T09:30
at 2030-08-19 08:00 check CI | 08-19T08:00
check CI at 2030-08-19 08:00+02:00 | 08-19T06:00
Weekdays at ~7:30 AM check CI | 06-04T07:30 06-05T07:30 06-08T07:30
daily 9am check build time and report | 06-04T09:00 06-05T09:00 | check build time and report
RRULE:FREQ=WEEKLY;BYDAY=FR;BYHOUR=9;BYMINUTE=0 check CI | 06-05T09:00 06-12T09:00
RRULE:FREQ=WEEKLY;BYHOUR=9;BYMINUTE=0;BYDAY=SU,MO,TU,WE,TH,FR,SA check CI | 06-04T09:00 06-05T09:00 06-06T09:00
RRULE:FREQ=HOURLY;INTERVAL=1;BYMINUTE=0;BYDAY=SU,MO,TU,WE,TH,FR,SA check CI | 06-03T11:00 06-03T12:00
RRULE:FREQ=HOURLY;INTERVAL=4;BYMINUTE=15;BYDAY=MO,TU check CI | 06-08T00:15 06-08T04:15
FREQ=MINUTELY;INTERVAL=30;BYHOUR=9,10 check CI | 06-03T10:30 06-04T09:00 06-04T09:30
check CI FREQ=DAILY;BYHOUR=11,18;BYMINUTE=0,15;BYSECOND=0 | 06-03T11:00 06-03T11:15 06-03T18:00 06-03T18:15
rrule:freq=daily;byhour=3;byminute=45; check CI | 06-04T03:45 06-05T03:45
FREQ=DAILY;BYHOUR=9 Europe/Paris check CI | 06-04T07:00 06-05T07:00
FREQ=WEEKLY;INTERVAL=2;BYDAY=MO;BYHOUR=9 check CI | 06-08T09:00 06-22T09:00
FREQ=MONTHLY;BYMONTHDAY=1,22;BYHOUR=4 check CI | 06-22T04:00 07-01T04:00
FREQ=MONTHLY;BYDAY=2TU;BYHOUR=4 check CI | 06-09T04:00 07-14T04:00
FREQ=MONTHLY;BYDAY=TU;BYSETPOS=1;BYHOUR=4 check CI | 07-07T04:00 08-04T04:00
FREQ=YEARLY;BYMONTH=7;BYMONTHDAY=4;BYHOUR=4 check CI | 07-04T04:00 07-04T04:00
@daily check CI | 06-04T00:00 06-05T00:00
triage issues every weekday at 9 and label them | 06-04T09:00 06-05T09:00 | =
every day at 9am list what is due tomorrow | 06-04T09:00 06-05T09:00 | list what is due tomorrow
check CI in an hour | 06-03T11:00
check CI in half an hour | 06-03T10:30
check CI twenty minutes from now | 06-03T10:20
in 2 days at 9am check CI | 06-05T09:00
9am check CI | 06-04T09:00
remind me at 5pm to push | 06-03T17:00 | =
remind me in 20 minutes that the oven is on | 06-03T10:20 | =
remind me tomorrow to call Sam at 3pm | 06-04T15:00 | remind me tomorrow to call Sam
check CI tomorrow morning at 8 | 06-04T08:00
tonight at 11 check CI | 06-03T23:00
tonight at midnight check CI | 06-04T00:00
today at 4:30pm check CI | 06-03T16:30
on friday at 5pm check CI | 06-05T17:00
next wednesday at noon check CI | 06-10T12:00
on 4 July at 9am check CI | 07-04T09:00
on the 15th at 9am check CI | 06-15T09:00
2026-07-01T08:15Z check CI | 07-01T08:15
on 2026-07-01 at 8pm check CI | 07-01T20:00
`;

/** The text, and the cadence of the first line to copy. */
export const REFUSED = `
every morning summarise my mentions | every morning at 9:00
every 5-10 minutes check CI | 5m
5 run the tests | 5m
3D viewer is blank | 3D
every few days at 9am check CI | 2d
weekdys at 9am check CI | weekdays at 9:00
check CI hourley | hourly
mon,fry 9:00 check CI | mon,fri 9:00
at 1700 push | at 17:00
ping me in 5 | in 30m
wait 10 minutes then check CI | in 10m
check CI at the top of every hour | hourly on the hour
check CI every 2nd tuesday at 9 | the 2nd tuesday of the month at 9
check CI every hundred minutes | 10m
check CI 24/7 | 10m
loop 5m check CI | 5m
every 5m check CI for 2 hours | every 5m
for the next hour check CI every 5m | every 5m
every 5m summarise the outage between 9 and 10 | every 5m between 9 and 10
5x go | 5m
500ms go | 500m
1,5h check CI | 1h
1h30 check CI | 1h
every few minutes check CI | 10m
check CI every couple of hours | 2h
check CI every 5 or 10 minutes | 5m
check CI every 5 mintues | 5m
check CI every 5 | 5m
evry 5m check CI | 5m
every wendesday check CI | every wednesday at 9:00
check CI several times a day | 3 times a day
check CI periodically | 10m
check CI every now and then | 10m
check CI later | in 30m
check CI 5m | 5m
check CI overnight | tonight at 23:00
check CI overnight at 2am | tonight at 2am
every 30m overnight check CI | every 30m from 23:00 to 6:00
weekdays overnight check CI | weekdays at 23:00
tonight fix the tests | tonight at 23:00
every 1:30 check CI | daily 1:30
summarise every 9am meeting | every 9am
Run a daily job at 6am | daily at 6am
Send a nightly summary at 11pm | nightly at 11pm
Send a weekly summary at 11pm | mondays at 11pm
10:00am New York time check CI | 10:00am | --tz America/New_York
check CI weekdays at 10:00am (New York time) | weekdays at 10:00am | --tz America/New_York
daily at 10am Pacific Standard Time check CI | daily at 10am | --tz America/Los_Angeles
every 5m three times check CI | every 5m | --max-runs 3
FREQ=DAILY;COUNT=2;BYHOUR=4 check CI | FREQ=DAILY;BYHOUR=4 | --max-runs 2
FREQ=DAILY;UNTIL=20300101T120000Z;BYHOUR=4 check CI | FREQ=DAILY;BYHOUR=4 | --expires 2030-01-01T12:00:00Z
FREQ=MONTHLY;BYHOUR=4;BYMINUTE=0;BYSECOND=0 check CI | every month on the 1st at 04:00
FREQ=MONTHLY;BYDAY=-1FR;BYHOUR=16 check CI | monthly on the 4th friday at 16:00
RRULE:FREQ=HOURLY;INTERVAL=24;BYMINUTE=0 check CI | every 24 hours
fix the parser of RRULE:FREQ=DAILY rules | RRULE:FREQ=DAILY
check CI tomorrow | tomorrow at 9:00
update the lock file nightly | nightly at 23:00
every monday check CI | every monday at 9:00
check CI on weekdays | on weekdays at 9:00
every month check CI | every month on the 1st at 9:00
on the last day of the month at 9 check CI | monthly on the 28th at 9
biweekly check CI | every 2 weeks
daily at 5 check CI | daily at 17:00
at 9 check CI | at 21:00
daily 9 check CI | daily at 9:00
friday at 5pm push the release | on friday at 5pm
daily at 9am PST check CI | daily at 9am | --tz America/Los_Angeles
every 5m for 2 hours check CI | every 5m
check CI every 10 minutes until 5pm | every 10 minutes
hourly during business hours check CI | hourly from 9:00 to 17:00 on weekdays
every hour starting tomorrow check CI | every hour
in 30m check CI every 5m | in 30m
check CI every hour and deploy every 2 hours | every hour
*/5 README.md src test check CI | 5m
find out why the worker restarts every 5 minutes | every 5 minutes
add a job that prunes the cache every hour | every hour
change the poll to every 30 minutes | every 30 minutes
find out why the build failed at 3am | at 3am
make the tests finish in 5 minutes | in 5 minutes
send me a daily summary of open PRs | daily
daily report is broken | daily
30s timeout in CI is too short | 30s
at 5pm the server crashed, find out why | at 5pm
`;

/** These only look like a cadence. */
export const PROMPTS = `
fix the daily report script
check every PR
500s in the api log: find the cause
check CI
2FA is broken
3rd try
404 pages need fixing
5 tests are red, fix them
5 minutes ago it broke
2 hours of logs are missing
commit after every 5 files
/loophole hunt
review every open pull request
check each package for unused exports
every test must pass
every time CI fails, find the cause
every PR needs a reviewer
check every 404 page
rerun every one of the failed jobs
skip every second test
check the nightly build
look at 2026-05-01 logs
set freq=5 in the config
check nightly build status
fix the nightly
repair our hourly backup job
look into the weekly digest bug
update the monthly invoice template
review the quarterly numbers
fix daily-report.sh
tail logs/hourly/app.log
rename weekly_sync to sync
summarise today's commits
summarise what changed today
list the issues that are due tomorrow
draft the agenda for tomorrow
read the notes from Monday
fix the Friday deploy script
list what was merged on Friday
find out why the tests fail on weekends
check the 9am job
list the errors since 9am
have the draft ready by 5pm
look at 3 flaky tests
look at line 42
raise the timeout to 5m
summarise the last 24 hours of logs
close issues older than 30 days
delete branches with no commit in the last 2 weeks
keep the build under 10 minutes
fix the 3D viewer
upgrade to Node 22
fix the morning greeting
sun icon is missing
check the SAT solver
may need a rebase, check
fix the first test
4k video is blurry
fix the every-day bug
count commits per day
port the cron parser
document the \`every 5m\` syntax
grep for "every 2 hours" in the docs
explain what \`*/5 * * * *\` does
stop the dev server if it hangs
list open pull requests
fix the rate of 100 requests per minute
1. run the tests 2. fix what fails
watch the deploy until it is done
`;
