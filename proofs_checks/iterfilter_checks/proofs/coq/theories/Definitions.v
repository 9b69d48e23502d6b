(* The symbols of the notes. With Statements.v, this is the page to read against them. *)
From Coq Require Export Rbase Rfunctions R_sqrt Lra Lia.
From Coq Require Import ClassicalEpsilon.
Global Open Scope R_scope.

Fixpoint sum (m : nat) (f : nat -> R) : R := match m with O => 0 | S k => sum k f + f k end.
Notation "∑ i < m , f" := (sum m (fun i => f)) (at level 41, i name, m at level 0, f at level 41).
Notation "∀ i < m , P" := (forall i, (i < m)%nat -> P) (at level 200, i name, m at level 0).
Notation "∃ i < m , P" := (exists i, (i < m)%nat /\ P) (at level 200, i name, m at level 0).
Notation "√ x" := (sqrt x) (at level 20, right associativity).
Definition sup (E : R -> Prop) : R := epsilon (inhabits 0) (is_lub E).   (* the least upper bound *)

(* Indices start at 0. Coordinates from d on, and weights from n on, are never read. *)
Definition vector := nat -> R.
Definition matrix := nat -> nat -> R.
Definition weights := nat -> R.

(* What the filter sees: n points of R^d. *)
Class Data := { n : nat; d : nat; X : nat -> vector; n_positive : (0 < n)%nat; d_positive : (0 < d)%nat }.

Definition difference (u v : vector) : vector := fun j => u j - v j.
Infix "⊖" := difference (at level 50, left associativity).
Definition dot `{Data} (u v : vector) := ∑ j < d, u j * v j.
Notation "⟨ u , v ⟩" := (dot u v).
Notation "‖ u ‖" := (√ ⟨u, u⟩) (at level 20, u at level 50).
Definition times `{Data} (A : matrix) (u : vector) : vector := fun j => ∑ k < d, A j k * u k.
Infix "·" := times (at level 40).

Section Filter.
Context `{Data}.
Definition operator_norm (A : matrix) := sup (fun r => exists u, ‖u‖ = 1 /\ r = ‖A · u‖).
Definition top_eigenvector (A : matrix) (v : vector) := ‖v‖ = 1 /\ ∀ j < d, (A · v) j = operator_norm A * v j.

Definition uniform : weights := fun _ => 1 / INR n.   (* INR n is n as a real number *)
Definition in_box (w : weights) := ∀ i < n, 0 <= w i <= 1 / INR n.
Definition W (w : weights) := ∑ i < n, w i.
Definition in_K γ w := in_box w /\ 1 - γ <= W w.
Definition nnz (w : weights) := ∑ i < n, (if Rlt_dec 0 (w i) then 1 else 0).
Definition mean (Y : nat -> vector) w : vector := fun j => (∑ i < n, w i * Y i j) / W w.
Definition covariance (Y : nat -> vector) w : matrix :=
  fun j k => (∑ i < n, w i * (Y i j - mean Y w j) * (Y i k - mean Y w k)) / W w.
Definition μ w := mean X w.
Definition Σ w := covariance X w.
Definition λ w := operator_norm (Σ w).
Definition τ w v i := ⟨v, X i ⊖ μ w⟩ ^ 2.

(* t is τ_max, and one step along v takes w to w'. *)
Definition is_τ_max (w : weights) v t := (∃ i < n, 0 < w i /\ τ w v i = t) /\ ∀ i < n, 0 < w i -> τ w v i <= t.
Definition step w v t (w' : weights) := is_τ_max w v t /\ ∀ i < n, w' i = (1 - τ w v i / t) * w i.
(* A pass of the lecture's loop at threshold C. More generally, a step along any direction of variance above C. *)
Definition lecture_pass C w w' := λ w > C /\ exists v t, top_eigenvector (Σ w) v /\ step w v t w'.
Definition any_pass C w w' := exists v t, ‖v‖ = 1 /\ ⟨v, Σ w · v⟩ > C /\ step w v t w'.
(* w 0, ..., w T are the uniform weights and what T passes make of them. *)
Definition run (pass : weights -> weights -> Prop) (w : nat -> weights) T :=
  (∀ i < n, w O i = uniform i) /\ ∀ k < T, pass (w k) (w (S k)).
End Filter.

(* What the filter does not see. Slot i held the original G i, which is still there unless the slot is bad. *)
Class Truth `{Data} := {
  η : R; σ : R; G : nat -> vector; is_bad : nat -> bool;
  η_range : 0 <= η < 1 / 2;
  σ_nonnegative : 0 <= σ;
  few_bad : ∑ i < n, (if is_bad i then 1 else 0) <= η * INR n;
  clean_are_originals : ∀ i < n, is_bad i = false -> X i = G i }.
(* The notes' assumption ②, with σ for their 1. *)
Class Bounded `{Truth} : Prop := bounded_covariance : operator_norm (covariance G uniform) <= σ ^ 2.
Notation "②" := Bounded.

Section Analysis.
Context `{Truth}.
Definition μ_g := mean G uniform.
Definition error w := ‖μ w ⊖ μ_g‖.
Definition C_star := 2 * σ ^ 2 / (1 - 2 * η).
Definition clean (w : weights) : weights := fun i => if is_bad i then 0 else w i.
Definition bad (w : weights) : weights := fun i => if is_bad i then w i else 0.
Definition W_c w := W (clean w).
Definition W_b w := W (bad w).
Definition clean_score w v := ∑ i < n, clean w i * τ w v i.
Definition bad_score w v := ∑ i < n, bad w i * τ w v i.
Definition removed_clean w := W_c uniform - W_c w.   (* c *)
Definition removed_bad w := W_b uniform - W_b w.     (* b *)
Definition INV w := in_box w /\ removed_clean w <= removed_bad w.
Definition returns pass answer := exists w T, run pass w T /\ answer = w T /\ λ answer <= C_star.
Definition E := σ * √ (2 * η * (3 - 2 * η)) / (1 - 2 * η).
Definition E_sharp := σ * √ (6 * η / (1 - 2 * η)).
End Analysis.
