instructions: >-
  Drive a headless browser. Take a snapshot before you act: it gives each element the reference that the input
  tools need. References change when the page does.
parameters:
  url: {description: "Full address, with its scheme."}
  wait_until: {description: "The moment at which loading counts as done.", enum: [commit, load, idle]}
  timeout: {type: integer, description: "Milliseconds to wait before giving up. The default is 10000."}
  element: {description: "Reference of an element, from the latest snapshot."}
  target: {description: "Reference of the element to drop on."}
  button: {description: "Mouse button to use.", enum: [left, middle, right]}
  text: {description: "The text, exactly as it is typed or shown."}
  submit: {type: boolean, description: "Whether to press Enter afterwards."}
  key: {description: "Name of a key, with any modifiers before it, such as Escape or Control+A."}
  values: {type: array, description: "Values or visible labels of the options to choose."}
  full_page: {type: boolean, description: "Whether to include what lies outside the window."}
  format: {description: "Format of the image.", enum: [png, jpeg]}
  filename: {description: "File to save to, inside the output folder."}
  pattern: {description: "Pattern that addresses must match, where * stands for any text."}
  request_id: {description: "Id of a request, as returned when requests are listed."}
  status: {type: integer, description: "HTTP status to answer with."}
  body: {description: "Body to answer with."}
  profile: {description: "Connection to imitate.", enum: [offline, slow, mobile, unlimited]}
  name: {description: "Name of the cookie."}
  value: {description: "Value of the cookie."}
  domain: {description: "Site that the cookie belongs to. The default is that of the open page."}
  reload: {type: boolean, description: "Whether to load the page again once recording has begun."}
reads:
  browser_snapshot(element?): Capture the page as a tree of roles, names and references. It is smaller than a screenshot, and its references can be acted on.
  browser_screenshot(element? full_page? format? filename?): Capture the page or one element as an image, to check layout and colour.
  browser_save_pdf(filename): Print the page to a PDF file with its print styles.
  browser_wait_for(text timeout?): Wait until some text is visible, as after a slow navigation.
  browser_list_network_requests(pattern?): List the requests made since the page loaded, with the status, size and duration of each.
  browser_get_network_request(request_id): Get the headers and bodies of one request and its reply.
  browser_list_cookies(domain?): List the cookies of a site with their flags and expiry.
  browser_performance_report(): Sum up the last recording with its paint times, layout shifts and longest tasks.
writes:
  browser_navigate(url wait_until? timeout?): Go to an address and wait for it to load.
  browser_navigate_back(wait_until?): Go back one step in the history.
  browser_reload(wait_until? timeout?): Load the current address again, passing over the cache.
  browser_click(element button?): Click an element, scrolling to it first if need be.
  browser_hover(element): Rest the pointer on an element, to open a menu or show a tooltip.
  browser_drag(element target): Drag one element and drop it on another.
  browser_type(element text submit?): Type into a field one key at a time, replacing what it holds.
  browser_press_key(key element?): Press one key or a combination of keys.
  browser_select_option(element values): Choose one or more options of a drop-down list.
  browser_mock_network_response(pattern status body?): Answer matching requests with a fixed reply, without reaching the server.
  browser_throttle_network(profile): Slow the connection down or cut it, until it is set to unlimited again.
  browser_set_cookie(name value domain?): Set a cookie, for example to begin a test signed in.
  browser_performance_start(reload?): Begin to record what the page spends its time on.
  browser_performance_stop(filename?): End the recording and keep it for a report.
destroys:
  browser_clear_cookies(domain?): Remove the cookies of one site or of all, which signs the browser out.
