//- aggregates
struct P { int x; int y = 7; std::string s; };
void run() { P a{1}, b = {1, 2, "s"}, c{.x = 3, .y = 4}; P d = a; d.x++; see(a.x, a.y, b.s, c.y, d.x, P{}.x); }
//> 1 7 "s" 4 2 0

//- aggregates without inner braces
struct In { int a, b; }; struct Out { In in; int c; };
void run() { Out o{1, 2, 3}; see(o.c); see(o.in.b); }
//> ? ?

//- constructors
class C { public: C() : C(1) {} C(int a, int b = 5) : b_(b), a_(a) { sum = a_ + b_; } int sum; private: int b_, a_; };
void run() { C a, b(2), c{2, 3}; C d = 4; see(a.sum, b.sum, c.sum, d.sum); }
//> 6 7 5 9

//- members defined outside
struct C { C(int n); int Get(int extra = 1) const; static int Make(); static const int k; static std::vector<int> v; int n_; };
C::C(int n) : n_(n) {}
int C::Get(int extra) const { return n_ + extra + k; }
int C::Make() { return 8; }
const int C::k = 10;
std::vector<int> C::v = {k};
void run() { see(C(1).Get(), C::Make(), C::v); }
//> 12 8 [10]

//- virtual calls
struct B { B() { first = Who(); } virtual ~B() = default; virtual int Who() const { return 1; } int Ask() { return Who(); } int first; };
struct D final : B { int Who() const override { return 2 + B::Who(); } };
void run() { D d; B& b = d; std::unique_ptr<B> p = std::make_unique<D>(); see(d.first, d.Ask(), b.Who(), p->Who(), d.B::Who()); }
//> 1 3 3 3 1

//- pure virtual hooks
struct B { virtual int Hook() = 0; int Go() { return this->Hook(); } };
struct D : B { int Hook() override { return 2; } };
void run() { see(D().Go()); }
//> 2

//- a hidden method is not an override
struct B { int Who() { return 1; } int Ask() { return Who() + this->Who(); } };
struct D : B { int Who() { return 2; } };
int Through(B& b) { return b.Who(); }
void run() { D d; B sliced = d; see(d.Ask(), d.Who(), Through(d), sliced.Who()); }
//> 2 2 1 1

//- a base that knows its derived class
template <class D> struct B { B() { n = static_cast<D*>(this)->Hook() + D::k + static_cast<D&>(*this).Hook(); } int Hook() { return 0; } int n; };
struct D : B<D> { static constexpr int k = 10; int Hook() { return 2; } };
void run() { see(D().n); }
//> 14

//- inherited constructors
struct Mixin { int m = 1; }; struct B { B(int n) : n(n) {} int n; };
struct D : Mixin, B { using B::B; int own = n + m; };
void run() { see(D(4).own); }
//> 5

//- overloads brought in from a base
struct B { int F(int) { return 1; } }; struct D : B { using B::F; int F(const char*) { return 2; } };
void run() { see(D().F("a")); see(D().F(1)); }
//> 2 1

//- a fluent builder
struct L { L& Add(int n) { v.push_back(n); return *this; } L& operator<<(int n) { return Add(n); } int operator[](int i) const { return v[i]; } int operator()() { return 9; } std::vector<int> v; };
void run() { L l; l.Add(1).Add(2) << 3; see(l.v, l[1], l()); }
//> [1,2,3] 2 9

//- conversion operators
struct N { int n; operator int() const { return n; } explicit operator bool() const { return n > 5; } };
void run() { N n{2}; int m = n; see(m); see(n ? 1 : 0); }
//> ? ?

//- a class with its own copying
struct C { C() {} C(const C& o) : n(o.n + 1) {} C& operator=(const C&) { n = 9; return *this; } int n = 0; };
void run() { C a; C b = a; see(b.n); C c; c = a; see(c.n); }
//> ? ?

//- a destructor that does work
struct Guard { int& n; ~Guard() { n++; } };
void run() { int n = 0; { Guard g{n}; } see(n); }
//> ?

//- pointers to members
struct C { int n = 0; void Set(int v) { n = v; } };
void run() { C c, d; auto f = &C::Set; (c.*f)(1); see(c.n); C* p = &d; (p->*f)(2); see(d.n); }
//> ? ?

//- function templates
template <class T> T Half(T v) { return v / 2; }
template <class T, size_t N> size_t Count(const T (&)[N]) { return N; }
template <int N, class T = int> std::vector<T> Rep(T v) { return std::vector<T>(N, v); }
void run() { int a[] = {1, 2}; see(Half(3), Half(3.0), Half<double>(1), Count(a), Rep<2>(7)); }
//> 1 1.5 0.5 2 [7,7]

//- specialised function templates
template <int N> int F() { return 0; } template <> int F<1>() { return 10; }
template <class T> int G(); template <> int G<int>() { return 1; } template <> int G<float>() { return 2; }
template <class T> int H(T) { return 0; } template <> int H(int) { return 1; }
void run() { see(F<0>(), F<1>(), G<int>(), G<float>(), H(1), H(1.0)); }
//> 0 10 1 2 1 0

//- class templates
template <int N> struct Fact { static constexpr int value = N * Fact<N - 1>::value; };
template <> struct Fact<0> { static constexpr int value = 1; };
template <class T> struct Box { using Type = T; T v; T Get() const; };
template <class T> T Box<T>::Get() const { return v; }
template <class T> using List = std::vector<T>;
template <int N> constexpr int kTwice = 2 * N;
void run() { Box<int>::Type n = 2.5; see(Fact<4>::value, Box<int>{3}.Get(), n, List<int>{1}, kTwice<4>); }
//> 24 3 2 [1] 8

//- traits
template <class T> struct Id; template <> struct Id<int> { static constexpr int v = 1; }; template <> struct Id<float> { static constexpr int v = 2; };
template <class T> int Of() { if constexpr (std::is_same_v<T, int>) return Id<T>::v; else return -Id<T>::v; }
void run() { see(Of<int>(), Of<float>()); }
//> 1 -2

//- partial specialisations
template <class T, int N> struct S { static constexpr int v = 0; }; template <class T> struct S<T, 1> { static constexpr int v = 1; };
void run() { see(S<int, 1>::v); }
//> ?

//- packs
template <class... A> std::vector<int> List(A... a) { return {a...}; }
template <int... N> std::vector<int> Twice() { return {(2 * N)...}; }
template <class... A> int Sum(A&&... a) { return (a + ... + 0) + sizeof...(a); }
template <class... A> int Types(A...) { return sizeof...(A); }
template <class... A> void Each(std::vector<int>& v, A... a) { (v.push_back(a), ...); }
int Last(int n) { return n; } template <class... A> int Last(int, A... a) { return Last(a...); }
void run() { std::vector<int> v; Each(v, 1, 2); see(List(1, 2), Twice<1, 2>(), Sum(1, 2), v, Last(1, 2, 3)); see(Types(1, 2)); }
//> [1,2] [2,4] 5 [1,2] 3 ?

//- a range of one's own
struct R { std::vector<int> v{1, 2}; auto begin() { return v.begin(); } auto end() { return v.end(); } };
void run() { R r; int s = 0; for (int& x : r) s += x++; see(s, r.v); }
//> ? ?
