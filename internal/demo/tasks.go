package demo

// task is a kind of conversation that the demo's user keeps having. Between them the tasks leave whole families
// uncalled, and the weather server too, so that there is something to cut.
type task struct {
	prompt, agent string
	calls         []call
}

// call is one use of a tool. Its result is line, repeated about lines times.
type call struct {
	tool, input, line string
	lines             int
}

func tasks() []task {
	const repo, pull = `{"repo":"acme/shop"`, `{"repo":"acme/shop","pull_request_id":214`
	var (
		read     = call{"Read", `{"file_path":"api/cart.js"}`, "  total += line.price * line.quantity;", 120}
		edit     = call{"Edit", `{"file_path":"api/cart.js","old_string":"floor","new_string":"round"}`, "The file was updated.", 1}
		test     = call{"Bash", `{"command":"npm test"}`, "ok - the cart rounds each line to a cent", 40}
		diff     = call{"mcp__forge__get_pull_request_diff", pull + `}`, "+  const discount = coupon.rate * subtotal(cart);", 420}
		snapshot = call{"mcp__browser__browser_snapshot", `{}`, `- button "Add to cart" [ref=e41]`, 380}
		query    = call{"mcp__database__run_query", `{"sql":"select id, status, total from orders"}`,
			`{"id":1042,"status":"paid","total":"59.90"}`, 100}
	)
	return []task{
		{prompt: "Fix the rounding fault in the cart and open a pull request.", calls: []call{
			{"mcp__forge__search_issues", `{"query":"cart rounding is:open"}`, "#187 Cart total is one cent short (bug, checkout)", 12},
			{"mcp__forge__get_issue", repo + `,"issue_id":187}`, "With three items at 3.33 the total shows 9.98.", 20},
			read, edit, test,
			{"mcp__forge__create_pull_request", repo + `,"title":"Round each cart line","head":"round-cart"}`, "Opened pull request #214.", 1},
			{"mcp__forge__add_issue_comment", repo + `,"issue_id":187,"body":"Fixed in #214."}`, "Added the comment.", 1},
		}},
		{prompt: "Review the coupon pull request.", agent: "reviewer", calls: []call{
			{"mcp__forge__get_pull_request", pull + `}`, "Applies a coupon before tax rather than after it.", 15},
			diff, read,
			{"mcp__forge__add_pull_request_comment", pull + `,"body":"An expired coupon still applies."}`, "Added the comment.", 1},
			{"mcp__forge__review_pull_request", pull + `,"verdict":"request_changes"}`, "Submitted the review.", 1},
		}},
		{prompt: "Check that the checkout page still works.", calls: []call{
			{"mcp__browser__browser_navigate", `{"url":"http://localhost:3000/checkout"}`, "Loaded the page.", 1},
			snapshot,
			{"mcp__browser__browser_type", `{"element":"e17","text":"SPRING10"}`, "Typed the text.", 1},
			{"mcp__browser__browser_click", `{"element":"e41"}`, "Clicked the button.", 1},
			snapshot, edit, snapshot,
		}},
		{prompt: "Find out why the orders page is slow.", calls: []call{
			{"mcp__wiki__search_pages", `{"query":"orders slow"}`, "Runbook: slow pages (ENG)", 8},
			{"mcp__wiki__get_page", `{"page_id":"runbook-slow-pages"}`, "Look at the plan before you add an index.", 90},
			{"mcp__database__describe_table", `{"table":"orders"}`, "customer_id bigint not null references customers", 14},
			query,
			{"mcp__database__explain_query", `{"sql":"select * from orders where customer_id = 7"}`, "Seq Scan on orders (rows=48211)", 6},
			read, edit, query,
		}},
		{prompt: "Answer the review comments on my pull request.", calls: []call{
			{"mcp__forge__list_pull_requests", repo + `,"state":"open"}`, "#214 Round each cart line (changes requested)", 9},
			{"mcp__forge__list_pull_request_comments", pull + `}`, "api/cart.js:58 An expired coupon still applies.", 25},
			diff, read, edit, test,
			{"mcp__forge__add_pull_request_comment", pull + `,"body":"Expired coupons are refused now."}`, "Added the comment.", 1},
		}},
	}
}
