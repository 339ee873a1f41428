package family

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// define makes a definition from "name" or "name more-JSON-fields".
func define(lines ...string) []json.RawMessage {
	definitions := make([]json.RawMessage, len(lines))
	for i, line := range lines {
		name, fields, _ := strings.Cut(line, " ")
		definitions[i] = fmt.Appendf(nil, `{"name":%q%s}`, name, strings.TrimSuffix(","+fields, ","))
	}
	return definitions
}

func expect(t *testing.T, lines []string, want string) {
	t.Helper()
	if got := strings.Join(Group("", define(lines...)), ", "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestFamiliesFromNames(t *testing.T) {
	for _, c := range []struct{ behaviour, names, want string }{
		{"verb first", "list_orders get_order create_invoice list_invoices", "orders, orders, invoices, invoices"},
		{"verb last", "orders_list order_get invoice_create invoices_list", "orders, orders, invoices, invoices"},
		{"camel case and acronyms", "listDNSRecords getDNSRecord listURLs deleteURL", "dns records, dns records, urls, urls"},
		{"a compound that starts with a verb", "list_change_requests get_change_request merge_change_request get_note list_notes",
			"change requests, change requests, change requests, notes, notes"},
		{"parts stay with their owner", "list_orders get_order list_order_notes list_carts get_cart list_cart_notes",
			"orders, orders, orders, carts, carts, carts"},
		{"a container is not the subject", "list_team_badges list_project_badges get_badge list_projects get_project",
			"badges, badges, badges, projects, projects"},
		{"plurals are words, not stems", "get_policy list_policies get_cache list_caches get_alias list_aliases get_status list_statuses",
			"policies, policies, caches, caches, aliases, aliases, statuses, statuses"},
		{"short forms", "get_repo list_repositories get_song list_songs", "repositories, repositories, songs, songs"},
		{"a prefix on every name", "acme_list_orders acme_get_order acme_pay_order acme_list_carts acme_get_cart acme_delete_cart",
			"orders, orders, orders, carts, carts, carts"},
		{"dots and slashes", "chat.postNote chat.delete search.notes search.files v1/rooms/list v1/rooms/join",
			"chat, chat, search, search, rooms, rooms"},
		{"a verb that is not in the lexicon", "water_plant repot_plant list_plants water_lawn mow_lawn list_lawns",
			"plants, plants, plants, lawns, lawns, lawns"},
		{"lone tools of one topic", "tap swipe press_key get_song list_songs", "input, input, input, songs, songs"},
		{"keys and types of things are not input", "get_signing_keys list_plan_types get_song list_songs", "other, other, songs, songs"},
		{"Russian", "получить_заказ создать_заказ получить_товар создать_товар", "заказ, заказ, товар, товар"},
		{"Chinese", "获取订单 创建订单 获取用户列表 删除用户", "订单, 订单, 用户, 用户"},
		{"Japanese", "ユーザー取得 ユーザー削除 注文作成 注文一覧", "ユーザー, ユーザー, 注文, 注文"},
		{"strays share one family", "get_song list_songs echo get_sum", "songs, songs, other, other"},
		{"a single stray keeps its subject", "get_song list_songs get_lyrics", "songs, songs, lyrics"},
		{"three unrelated tools", "echo get_sum roll_dice", "general, general, general"},
		{"no tools", "", ""},
	} {
		t.Run(c.behaviour, func(t *testing.T) { expect(t, strings.Fields(c.names), c.want) })
	}
}

func TestLoneToolJoinsWhatItsDescriptionOrParametersName(t *testing.T) {
	expect(t, []string{
		"list_orders", "get_order", "list_songs", "get_song",
		`refund "description":"Refunds an order."`,
		`get_lyrics "inputSchema":{"required":["song_id"]}`,
	}, "orders, orders, songs, songs, orders, songs")
}

func TestDeclaredCategoriesBeatNames(t *testing.T) {
	for _, form := range []string{
		`"category":%q`,
		`"annotations":{"category":%q}`,
		`"_meta":{"example.com/toolset":%q}`,
		`"_meta":{"kit":{"tags":["acme","read",%q]}}`,
		`"_meta":{"kit":{"tags":["acme","toolset:%s"]}}`,
		`"description":"[%s] Does it."`,
		`"description":"%s: does it."`,
	} {
		t.Run(form, func(t *testing.T) {
			shop, office := fmt.Sprintf(form, "Shop_Floor"), fmt.Sprintf(form, "office")
			expect(t, []string{"get_order " + shop, "get_cart " + shop, "delete_order " + office, "delete_cart " + office, "list_songs", "get_song"},
				"shop floor, shop floor, office, office, songs, songs")
		})
	}
}

func TestCategoriesThatSortNothingAreIgnored(t *testing.T) {
	for behaviour, categories := range map[string][4]string{
		"one for all":  {"acme", "acme", "acme", "acme"},
		"one for each": {"a", "b", "c", "d"},
		"access":       {"read", "write", "read", "write"},
	} {
		t.Run(behaviour, func(t *testing.T) {
			lines := []string{"list_orders", "update_order", "list_carts", "update_cart"}
			for i := range lines {
				lines[i] += fmt.Sprintf(` "annotations":{"category":%q}`, categories[i])
			}
			expect(t, lines, "orders, orders, carts, carts")
		})
	}
}

func TestManyStraysAreSortedByWhetherTheyRead(t *testing.T) {
	const reads = ` "annotations":{"readOnlyHint":true}`
	expect(t, []string{"sum" + reads, "echo" + reads, "tide" + reads, "beep", "blink", "brew"},
		"lookups, lookups, lookups, actions, actions, actions")
}

func TestServerNamesOnlyAFamilyThatNothingElseDoes(t *testing.T) {
	if got := Group("@acme/dice-mcp-server", define("roll", "flip")); !slices.Equal(got, []string{"dice", "dice"}) {
		t.Errorf("got %q", got)
	}
}

// grid makes five tools for each of count invented subjects.
func grid(prefix string, count int) []json.RawMessage {
	var lines []string
	for i := range count {
		for _, form := range []string{"list_%ss", "get_%s", "create_%s", "delete_%s", "list_%s_notes"} {
			subject := fmt.Sprintf("thing%dt", i)
			lines = append(lines, prefix+fmt.Sprintf(form, subject)+fmt.Sprintf(
				` "description":"Works on one %s of the shop. Ask first.","inputSchema":{"required":["shop_id","%[1]s_id"]}`, subject))
		}
	}
	return define(lines...)
}

func sizes(families []string) map[string]int {
	counts := map[string]int{}
	for _, name := range families {
		counts[name]++
	}
	return counts
}

func TestLargeFamilyIsSplitUnderItsName(t *testing.T) {
	got := sizes(Group("", slices.Concat(grid("desk_", 5), grid("wiki_", 5))))
	if len(got) != 10 || got["desk thing0ts"] != 5 || got["wiki thing4ts"] != 5 {
		t.Errorf("got %v", got)
	}
}

func TestTenThousandToolsKeepTheirSubjects(t *testing.T) {
	got := sizes(Group("", grid("acme_", 2000)))
	if len(got) != 2000 || slices.Max(slices.Collect(maps.Values(got))) != 5 {
		t.Errorf("got %d families", len(got))
	}
}

func anyTools() *rapid.Generator[[]json.RawMessage] {
	word := rapid.SampledFrom(strings.Fields("get list merge search click drag project api order orders Cart note song id protected 订单 x 2"))
	phrase := func(t *rapid.T, separators ...string) string {
		return strings.Join(rapid.SliceOfN(word, 0, 4).Draw(t, "words"), rapid.SampledFrom(separators).Draw(t, "separator"))
	}
	return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) json.RawMessage {
		return fmt.Appendf(nil, `{"name":%q,"description":%q,"inputSchema":{"required":[%q]},"tags":[%q]}`,
			phrase(t, "_", "_", "-", "."), phrase(t, " ", ": "), phrase(t, "_"), phrase(t, " ", ":", ":"))
	}), 0, 80)
}

func TestOrderOfListingDoesNotMatter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tools := anyTools().Draw(t, "tools")
		shuffled := rapid.Permutation(tools).Draw(t, "shuffled")
		pairs := func(tools []json.RawMessage) []string {
			families := Group("", tools)
			for i := range families {
				families[i] += string(tools[i])
			}
			return slices.Sorted(slices.Values(families))
		}
		if a, b := pairs(tools), pairs(shuffled); !slices.Equal(a, b) {
			t.Fatalf("%q\n%q", a, b)
		}
	})
}

func TestEveryNameIsPlainWordsWhateverTheInput(t *testing.T) {
	plain := regexp.MustCompile(`^[\pL\pN\pM]+( [\pL\pN\pM]+)*$`)
	rapid.Check(t, func(t *rapid.T) {
		tools := anyTools().Draw(t, "tools")
		for _, s := range rapid.SliceOf(rapid.String()).Draw(t, "texts") {
			quoted, _ := json.Marshal(s)
			named := fmt.Appendf(nil, `{"name":%s,"category":%[1]s}`, quoted)
			tools = append(tools, json.RawMessage(s), named, named)
		}
		for _, name := range Group(rapid.String().Draw(t, "server"), tools) {
			if !plain.MatchString(name) {
				t.Fatalf("family %q", name)
			}
		}
	})
}

func BenchmarkGroup(b *testing.B) {
	for _, count := range []int{250, 10000} {
		tools := grid("", count/5)
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				Group("", tools)
			}
		})
	}
}
