format: 2
title: Each way to write a cron field matches the same days and hours
claims: [behaviour/same-as-baseline]
behaviour_diff: ">=0.17"
snapshot: false
actors: { app: ">=0.17" }
starts: "2028-02-25T23:30:00Z"
let:
  limits:
    from_sunday: { capacity: 8, schedule: [{ cron: "* * * * 0-4", scale: 0.5 }] }
    to_sunday: { capacity: 8, schedule: [{ cron: "* * * * 5-7", scale: 0.5 }] }
    named_days: { capacity: 8, schedule: [{ cron: "* * * * sun-Tue,FRI", scale: 0.5 }] }
    stepped_days: { capacity: 8, schedule: [{ cron: "* * * * */2", scale: 0.5 }] }
    leap_day: { capacity: 8, schedule: [{ cron: "* * 29 FEB *", scale: 0.5 }] }
    stepped_range: { capacity: 8, schedule: [{ cron: "* 1-23/2 * * *", scale: 0.5 }] }
    stepped_start: { capacity: 8, schedule: [{ cron: "20/10 8/3 * * *", scale: 0.5 }] }
    named_months: { capacity: 8, schedule: [{ cron: "* * * MAR-MAY *", scale: 0.5 }] }
    stepped_months: { capacity: 8, schedule: [{ cron: "* * * */2 *", scale: 0.5 }] }
    either_day: { capacity: 8, schedule: [{ cron: "* * 1,28 * SAT", scale: 0.5 }] }
steps:
  - deploy: { by: app }
  - set_limits: { by: app, limits: $limits }
  - repeat:
      times: 16
      steps: [acquire: { by: app, entity: alice, resource: chat, consume: { leap_day: 1 }, path: slow }, wait: 11h]
