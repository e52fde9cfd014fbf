//- constructors
using V = std::vector<int>;
void run() { V a(2, 7), b{2, 7}, c(2), d = {}, e(b.rbegin(), b.rend()), f{b}, g = V(b), h({1, 2}); see(a, b, c, d, e, f, g, h); }
//> [7,7] [2,7] [0,0] [] [7,2] [2,7] [2,7] [1,2]

//- constructors that read as functions
constexpr int kN = 2, kFill = 9;
const std::vector<int> kGlobal(kN, kFill);
namespace n { constexpr int k[] = {3}; }
void run() { std::vector<int> a(kN, kFill), b(a), c(kN * kN, kFill), d(n::k[0], kFill), e(a.size(), kN); see(kGlobal, a, b, c, d, e); }
//> [9,9] [9,9] [9,9] [9,9,9,9] [9,9,9] [2,2]

//- constructors from calls that read as functions
int Two() { return 2; }
std::vector<int> Make(int n) { return {n}; }
constexpr int kN = 3;
const std::vector<int> kA(Two(), kN), kB(Make(kN)), kC(kN * kN);
void run() { std::vector<int> a(Two(), kN), b(Make(kN)), c(std::move(b)), d(std::begin(a), std::end(a)); see(kA, kB, kC, a, c, d); }
//> [3,3] [3] [0,0,0,0,0,0,0,0,0] [3,3] [3] [3,3]

//- copies are independent
void Change(std::vector<int> v) { v.clear(); }
void run() { std::vector<int> a{1}; auto b = a; auto& r = a; b.push_back(2); r[0] = 5; Change(a); for (auto x : a) x++; see(a, b); }
//> [5] [1,2]

//- editing
void run() {
    std::vector<int> v{1, 2}, w{8, 9};
    v.insert(v.end(), w.begin(), w.end()); v.insert(v.begin(), 2, 0); v.insert(v.end(), {5, 6}); v.erase(v.begin()); see(v);
    v.resize(2); v.resize(3, 4); v.pop_back(); v.emplace_back(3); v.back()++; v.at(0) = 7; see(v);
    v.assign(2, 1); v.swap(w); see(v, w); v = {4}; w = {}; see(v, w);
}
//> [0,1,2,8,9,5,6] [7,1,4] [8,9] [1,1] [4] []

//- arrays
constexpr int kGrid[2][2] = {{1, 2}, {3, 4}};
constexpr int kFlat[2][2] = {1, 2, 3, 4};
void run() { int z[3] = {1}; std::array<int, 2> a{{1, 2}}; std::array b{4, 5}; see(z[2], kGrid[1][0], a[1], b.size(), std::size(z)); see(kFlat[1][0]); }
//> 0 3 2 2 3 ?

//- arrays of structures
struct Row { const char* name; int n; std::vector<int> v; };
const Row kRows[] = {{"a", 1, {1, 2}}, {"b", 2, {}}};
const std::array<Row, 1> kOne = {{{"c", 3, {4}}}};
const std::array<std::pair<int, int>, 2> kPairs{{{1, 2}, {3, 4}}};
void run() { for (const auto& [name, n, v] : kRows) see(name, n, v); see(kOne[0].v, kPairs[1].first); }
//> "a" 1 [1,2] "b" 2 [] [4] 3

//- nested vectors
void run() { std::vector<std::vector<int>> v{{1, 2}}, w(2, {3}), x{{}}; v.push_back({3}); v.emplace_back(2, 5); w[0][0]++; see(v, w, x); }
//> [[1,2],[3],[5,5]] [[4],[3]] [[]]

//- maps
void run() {
    std::map<std::string, int> m{{"b", 2}, {"a", 1}}; m["c"] += 3; m.insert({"a", 9}); m.emplace("d", 4); m.erase("b");
    for (auto& [k, v] : m) see(k, v);
    see(m.count("a"), m.at("c"), m.find("z") == m.end(), m.begin()->second);
}
//> "a" 1 "c" 3 "d" 4 1 3 1 1

//- sets
void run() { std::set<int> s{3, 1, 3}; see(s.insert(2).second); see(std::vector<int>(s.begin(), s.end())); }
//> 1 [1,2,3]

//- the order of a hash table is not specified
void run() { std::unordered_set<int> s{1, 2, 3}; see(s.count(2), s.find(4) == s.end()); std::vector<int> v; for (int x : s) v.push_back(x); see(v, *s.begin()); }
//> 1 1 ? ?

//- tuples
std::tuple<int, std::string> Two() { return {1, "a"}; }
void run() { auto [n, s] = Two(); auto p = std::make_pair(1, 2.5); see(n, s, p.second, std::get<0>(Two())); int a = 0; std::tie(a, s) = Two(); see(a); }
//> 1 "a" 2.5 1 ?

//- algorithms
void run() {
    std::vector<int> v{3, 1, 2, 2}, o;
    std::sort(v.begin(), v.end()); v.erase(std::unique(v.begin(), v.end()), v.end()); see(v);
    std::transform(v.begin(), v.end(), std::back_inserter(o), [](int x) { return x * 2; });
    o.erase(std::remove_if(o.begin(), o.end(), [](int x) { return x == 4; }), o.end());
    std::fill_n(std::back_inserter(o), 2, 0); std::replace(o.begin(), o.end(), 0, 1); std::iota(v.begin(), v.end(), 5);
    see(o, v, std::accumulate(v.begin(), v.end(), 0), std::count(o.begin(), o.end(), 1));
}
//> [1,2,3] [2,6,1,1] [5,6,7] 18 2

//- an algorithm that is not modelled forgets its range
void run() { std::vector<int> v{1, 2, 3}; std::rotate(v.begin(), v.begin() + 1, v.end()); see(v); }
//> [?,?,?]

//- iterators
void run() { std::vector<int> v{1, 2}; for (auto it = v.begin(); it != v.end(); ++it) *it += 1; for (std::vector<int>::size_type i = 0; i < 1; i++) v[i]++; see(v); }
//> [3,3]

//- assignment keeps iterators valid
void run() { std::array<int, 2> a{1, 2}; int& first = a[0]; a = {3, 4}; see(first); }
//> 3

//- a list of strings
void run() { for (auto s : {"a", "b"}) see(s); std::vector<std::string> v{"a", "b"}; std::vector<const char*> w = {"c"}; see(v, w); }
//> "a" "b" ["a","b"] ["c"]

//- concatenation by an overloaded operator
std::vector<int> operator+(std::vector<int> a, const std::vector<int>& b) { a.insert(a.end(), b.begin(), b.end()); return a; }
void run() { std::vector<int> a{1}; see(a + a + a); }
//> [1,1,1]

//- containers trade places
void run() { std::vector<int> a{1}, b{2}; std::swap(a, b); std::vector<std::vector<int>> v{a, b}; std::reverse(v.begin(), v.end()); see(a, b, v); }
//> [2] [1] [[1],[2]]

//- a reference wrapper
void run() { std::vector<int> v; auto r = std::ref(v); r.get().push_back(1); see(v); }
//> ?

//- a list that ends with a null pointer
void run() { const char* const names[] = {"a", "b", nullptr}; for (auto p = names; *p; ++p) see(*p); }
//> "a" "b"
