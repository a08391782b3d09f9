"""Train one T5 on prompts and targets: on a CPU, on a GPU, or in several processes under `accelerate launch`."""

import ctypes
import hashlib
import math
import platform
import time
from collections.abc import Sequence
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from statistics import fmean

import torch
from accelerate import Accelerator

from qtod import progress
from qtod.errors import CorpusError, ModelError
from qtod.generation.example import Example
from qtod.generation.source import Source, find_source
from qtod.generation.tokenizer import Tokenizer
from qtod.training import batches
from qtod.training.batches import Encoded
from qtod.training.run_folder import Report, RunFolder
from qtod.training.settings import TrainingSettings
from qtod.training.start import starting_model

_FREE_ON_RESUME = {"start", "epochs", "steps", "minutes", "report_steps", "checkpoint_minutes", "dev_minutes"}


def train(
    examples: Sequence[Example],
    out_folder: str | Path,
    settings: TrainingSettings,
    dev_examples: Sequence[Example] = (),
) -> list[Report]:
    """Write a model that `load_engine` takes to `out_folder`. The same call again resumes a run that was killed."""
    source = find_source(settings.start)
    folder = RunFolder(Path(out_folder), _signature(examples, source, settings), settings)
    if finished := folder.finished_state():
        return finished.reports
    return _Run(examples, dev_examples, source, folder).finish()


class _Run:
    def __init__(
        self, examples: Sequence[Example], dev_examples: Sequence[Example], source: Source, folder: RunFolder
    ) -> None:
        self.source, self.folder, self.settings = source, folder, folder.settings
        self.accelerator = Accelerator(cpu=not torch.cuda.is_available(), mixed_precision="no")
        self.base = source.fetch_base()
        tokenizer = Tokenizer(self.base)
        self.examples = batches.encode(examples, tokenizer)
        if not self.examples:
            raise CorpusError(
                f"There is no example to train on with a target of at most {batches.MAX_TARGET_TOKENS} tokens"
            )
        if left_out := len(examples) - len(self.examples):
            self._notice(f"Left out {left_out} examples whose targets exceed {batches.MAX_TARGET_TOKENS} tokens")
        self.dev = {
            name: encoded
            for name in sorted({example.source for example in dev_examples})
            if (encoded := batches.encode((it for it in dev_examples if it.source == name), tokenizer))
        }
        first_slot = min(tokenizer.slot_ids, default=math.inf)
        with_slots = any(side.max() >= first_slot for example in self.examples for side in example)
        self.model = starting_model(
            self.base, source.adapter, self.settings, self.accelerator.device, with_slots=with_slots
        )
        self.optimiser = torch.optim.AdamW(
            self.model.parameters(), betas=(0.9, 0.98), weight_decay=self.settings.weight_decay, fused=True
        )
        self.state = folder.resume(self.model, self.optimiser)
        self.synchronised_model = self.accelerator.prepare(self.model)
        self.planned_batches = self._count_planned_batches()
        self.losses: list[float] = []

    def finish(self) -> list[Report]:
        settings, state, processes = self.settings, self.state, self.accelerator.num_processes
        if state.step:
            self._notice(f"Resuming after step {state.step}")
        self._save_record()
        _keep_freed_memory()
        stream = islice(batches.endless(self.examples, settings.batch_tokens, settings.seed), state.batches, None)
        last_dev = last_checkpoint = state.minutes
        began, shown = time.monotonic() - 60 * state.minutes, 0.0
        with progress.task("Training", 1.0) as advance:
            while self._share_done() < 1:
                self._step(list(islice(stream, processes)), began)
                done = min(1.0, self._share_done())
                advance(done - shown)
                shown = done
                dev_due = done == 1 or state.minutes - last_dev >= settings.dev_minutes
                if dev_due or state.step % settings.report_steps == 0:
                    self._report(self._dev_loss() if dev_due else {})
                    last_dev = state.minutes if dev_due else last_dev
                if done < 1 and state.minutes - last_checkpoint >= settings.checkpoint_minutes:
                    self._save()
                    last_checkpoint = state.minutes
        state.finished = True
        self._save()
        self.accelerator.wait_for_everyone()
        return state.reports

    def _step(self, batch_of_each_process: list[list[Encoded]], began: float) -> None:
        state = self.state
        self.optimiser.param_groups[0]["lr"] = self.settings.rate_at(state.step, self._share_done())
        loss = self.synchronised_model(*self._tensors(batch_of_each_process[self.accelerator.process_index]))
        loss.backward()
        if not torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1.0).isfinite():
            raise ModelError(f"Training diverged at step {state.step + 1}: lower the learning rate")
        self.optimiser.step()
        self.optimiser.zero_grad()
        # All processes go by one clock, so that they agree on the learning rate and on when to stop.
        mean_loss, state.minutes = self._mean_over_processes([loss.item(), (time.monotonic() - began) / 60])
        self.losses.append(mean_loss)
        state.step += 1
        state.batches += len(batch_of_each_process)
        state.examples += sum(map(len, batch_of_each_process))

    def _share_done(self) -> float:
        state, settings = self.state, self.settings
        limits = (
            (state.step, settings.steps),
            (state.minutes, settings.minutes),
            (state.batches, self.planned_batches),
        )
        return max(done / limit for done, limit in limits if limit)

    def _count_planned_batches(self) -> float | None:
        settings = self.settings
        if not settings.epochs and (settings.steps or settings.minutes):
            return None
        epochs = settings.epochs or 1
        return sum(
            min(1, epochs - number) * len(batches.epoch(self.examples, settings.batch_tokens, settings.seed, number))
            for number in range(math.ceil(epochs))
        )

    @torch.no_grad()
    def _dev_loss(self) -> dict[str, float]:
        index, processes = self.accelerator.process_index, self.accelerator.num_processes
        losses = {}
        for name, examples in self.dev.items():
            share = batches.group(examples, self.settings.batch_tokens)[index::processes]
            total = sum(self.model(*self._tensors(batch)).item() * _target_tokens(batch) for batch in share)
            losses[name] = self._mean_over_processes([total])[0] * processes / _target_tokens(examples)
        return losses

    def _report(self, dev_loss: dict[str, float]) -> None:
        state = self.state
        state.reports.append(Report(state.step, state.examples, state.minutes, fmean(self.losses), dev_loss))
        self.losses.clear()
        self._notice(str(state.reports[-1]))

    def _save(self) -> None:
        if self.accelerator.is_main_process:
            if not self.state.finished:
                self.folder.save_checkpoint(self.model, self.optimiser, self.state)
            self.folder.save_model(self.model, self.source, self.base)
        self._save_record()

    def _save_record(self) -> None:
        if self.accelerator.is_main_process:
            self.folder.save_record(self.state)

    def _notice(self, text: str) -> None:
        if self.accelerator.is_main_process:
            progress.notice(text)

    def _tensors(self, batch: list[Encoded]) -> list[torch.Tensor]:
        return [torch.from_numpy(batches.padded(side)).to(self.accelerator.device) for side in zip(*batch, strict=True)]

    def _mean_over_processes(self, values: list[float]) -> list[float]:
        local = torch.tensor(values, dtype=torch.float64, device=self.accelerator.device)
        return [total / self.accelerator.num_processes for total in self.accelerator.reduce(local, "sum").tolist()]


def _target_tokens(examples: list[Encoded]) -> int:
    return sum(len(example.target) for example in examples)


def _signature(examples: Sequence[Example], source: Source, settings: TrainingSettings) -> str:
    fixed = {name: value for name, value in asdict(settings).items() if name not in _FREE_ON_RESUME}
    digest = hashlib.sha256(ascii((source.fingerprint, fixed)).encode())
    for example in examples:
        digest.update(ascii((example.prompt, example.target)).encode())
    return digest.hexdigest()


def _keep_freed_memory() -> None:
    """glibc returns each large tensor to the kernel, and every step would then fault its gigabytes in again."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, most_mappings = -1, -4  # M_TRIM_THRESHOLD and M_MMAP_MAX in malloc.h
        libc = ctypes.CDLL(None)
        libc.mallopt(trim_threshold, -1)
        libc.mallopt(most_mappings, 0)
