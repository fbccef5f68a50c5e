"""Model-written messages, and which of them belong together."""

SAME_PROBLEM = [
    ("CSV export drops the last row", "the last row is missing from the exported CSV"),
    ("can't log in to the admin dashboard", "admin dashboard login is failing for me"),
    ("password reset emails are not arriving", "users aren't getting the password reset email"),
    ("search is really slow today", "search takes forever to return results"),
    ("avatar upload fails with a 413", "getting 413 when I try to upload an avatar"),
    ("the iOS app crashes on launch", "iOS app crashes as soon as I open it"),
    ("invoice PDF shows the wrong VAT amount", "VAT is incorrect on the invoice PDFs"),
    ("checkout returns 500 when a coupon is applied", "applying a coupon at checkout gives a 500 error"),
    ("Slack notifications are sent twice", "we get duplicate Slack notifications"),
    ("dark mode resets after a refresh", "refreshing the page turns dark mode off again"),
    ("POST /api/orders times out after 30s", "requests to /api/orders are timing out"),
    ("The billing page is blank in Safari", "Safari shows an empty billing page, Chrome is fine"),
    ("webhooks stopped being delivered this morning", "no webhook deliveries since this morning"),
    ("calendar sync creates duplicate events", "every event shows up twice after calendar sync"),
    ("the nightly backup job failed again", "nightly backup failed last night"),
    ("导出订单报表时一直超时", "订单报表导出超时，导不出来"),
    ("后台登录不了，一直转圈", "管理端登不上了，一直在转圈"),
    ("用户收不到短信验证码", "短信验证码一直没收到"),
    ("安卓端上传头像会闪退", "安卓上传头像的时候应用崩溃了"),
    ("购物车里优惠券金额算错了", "购物车的优惠券金额不对"),
]

_LONG = (
    "Report export times out\n\nSince Tuesday the {} service times out after 30 seconds when we export a"
    " month of data. Smaller ranges work. Seen in production by three customers, on Chrome and Firefox."
)
OTHER_PROBLEM = [
    ("checkout API returns 500 since the deploy", "search API returns 500 since the deploy"),
    ("POST /api/orders times out after 30s", "POST /api/refunds times out after 30s"),
    ("GET /v1/users/export returns 403 for admins", "GET /v1/users/import returns 403 for admins"),
    ("confirmation emails are sent twice", "confirmation emails are not sent"),
    ("the iOS app crashes on launch", "the Android app crashes on launch"),
    ("CSV export drops the last row", "CSV import drops the last row"),
    ("the font on the invoice is too small", "the font on the invoice is too large"),
    ("disk is 95% full on db-03", "disk is 95% full on db-07"),
    ("can't log in to Grafana", "can't log in to Jenkins"),
    ("can't log in on the mobile app", "can't log out on the mobile app"),
    ("session expires too early", "session never expires"),
    ("payment-service pods are crash looping in prod", "inventory-service pods are crash looping in prod"),
    ("the build fails on Ubuntu 22", "the build fails on Ubuntu 24"),
    ("PAY-10412 was not deployed", "PAY-10877 was not deployed"),
    ("search is very slow", "search returns wrong results"),
    ("the order total is too high when a coupon is used", "the order total is too low when a coupon is used"),
    ("file upload fails for big files", "file download fails for big files"),
    ("getting 500s from the billing API", "the shipping API keeps returning 500 errors"),
    ("Admins can delete archived projects", "Admins cannot delete archived projects"),
    (_LONG.format("billing"), _LONG.format("inventory")),
    ("订单服务发版后接口返回 500", "库存服务发版后接口返回 500"),
    ("短信验证码发了两遍", "短信验证码没有发"),
    ("安卓端上传头像会闪退", "苹果端上传头像会闪退"),
    ("报表导出时一直超时", "报表导入时一直超时"),
    ("粉丝牌页面打开是白屏", "礼物墙页面打开是白屏"),
]

_OPENINGS = ["", "URGENT: ", "heads up, ", "anyone else seeing this? ", "support is getting calls, "]
CHECKOUT_OUTAGE = [
    opening + text
    for opening in _OPENINGS
    for text in (
        "checkout is down for everyone",
        "customers can't pay, every card is failing",
        "500s on the checkout page in prod",
        "no orders have gone through in ten minutes",
        "payments are timing out across the board",
        "nobody can complete a purchase right now",
        "the pay button just spins and then errors for all users",
        "checkout-api error rate is at 100%",
        "支付全挂了",
        "线上所有用户都下不了单",
    )
]

OTHER_OUTAGES = [
    ("login is down for everyone", "payments are down for everyone"),
    ("checkout is down", "someone is dumping our customer database right now"),
    ("search API is returning 503 to all users", "billing API is returning 503 to all users"),
    ("video playback is failing in all regions", "no emails are going out in production"),
    ("prod is down", "our AWS root keys were leaked on GitHub and are being used"),
    ("支付全挂了", "搜索全挂了"),
]

_EXPORT = "The CSV export on the reports page fails with a 500"
FOLLOW_UPS = [
    (_EXPORT, "only on Safari"),
    (_EXPORT, "since about 10am"),
    (_EXPORT, 'Traceback (most recent call last):\n  File "export.py", line 12, in run\nKeyError: 3'),
    (_EXPORT, "```\nupstream prematurely closed connection\n```"),
    (_EXPORT, "it works for small date ranges"),
    (_EXPORT, "happens for at least two other people"),
    (_EXPORT, "the export did work on Friday"),
    (_EXPORT, "I was exporting the March report when it happened"),
    (_EXPORT, "https://app.example.com/reports/88"),
    ("something's broken", "the invoice page shows a blank screen when I click Download"),
    ("login is acting up", "login with Google sends me back to the start page"),
    ("", "safari"),
    ("", "since 9"),
    ("prod is down", "every request gets a 502"),
    ("checkout is down", "customers get a 500 when they press pay"),
    ("报表导出的时候报 500", "只有火狐浏览器会"),
    ("报表导出的时候报 500", "大概是中午开始的"),
    ("出问题了", "发票页面点下载就白屏"),
]
NEW_MATTERS = [
    (_EXPORT, "thanks!"),
    (_EXPORT, "anyone up for lunch?"),
    (_EXPORT, "Also, password reset emails take 20 minutes to arrive"),
    (_EXPORT, "The avatar upload rejects PNG files"),
    (_EXPORT, "how do I get access to the staging database?"),
    (_EXPORT, "search is slow"),
    (_EXPORT, "prod is down"),
    (_EXPORT, "something feels slow today, not sure where"),
    ("", "thank you!"),
    (_EXPORT, "The date filter on the reports page ignores the time zone"),
    ("Order 1041 export returns 500 on /api/x", "Order 1042 export returns 500 on /api/x"),
    ("Order 7 export returns 500 on /api/x", "Order 7 export returns 500 on /api/y"),
    ("login is broken", "search is broken"),
    ("checkout API returns 500 since the deploy", "search API returns 500 since the deploy"),
    ("报表导出的时候报 500", "谢谢"),
    ("报表导出的时候报 500", "另外安卓端上传头像会闪退"),
]
