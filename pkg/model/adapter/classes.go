package adapter

import "strings"

// A class is a scheduler class of diffusers 0.35: the keys with which it
// describes its network, and their defaults. It ignores the keys of other
// classes, which a converted scheduler's file still holds.
type class struct {
	defaults Scheduler
	keys     string
}

// Keys that classes have in groups.
const (
	betaKeys      = " num_train_timesteps beta_schedule beta_start beta_end trained_betas "
	usualKeys     = betaKeys + " prediction_type "
	clipKeys      = " clip_sample clip_sample_range "
	thresholdKeys = " thresholding dynamic_thresholding_ratio sample_max_value "
	zeroSNRKeys   = " rescale_betas_zero_snr "
	multistepKeys = usualKeys + thresholdKeys + " use_flow_sigmas flow_shift "
)

var (
	linear    = Scheduler{BetaSchedule: "linear", BetaStart: 0.0001, BetaEnd: 0.02, Prediction: Noise}
	clipped   = Scheduler{BetaSchedule: "linear", BetaStart: 0.0001, BetaEnd: 0.02, Prediction: Noise, Clip: true}
	gentle    = Scheduler{BetaSchedule: "linear", BetaStart: 0.00085, BetaEnd: 0.012, Prediction: Noise}
	ddpm      = class{clipped, usualKeys + clipKeys + thresholdKeys + zeroSNRKeys}
	multistep = class{linear, multistepKeys}
	cogVideoX = class{ // it has the keys for clipping, and never clips
		Scheduler{BetaSchedule: "scaled_linear", BetaStart: 0.00085, BetaEnd: 0.012, Prediction: Noise, SNRShift: 3},
		usualKeys + zeroSNRKeys + " snr_shift_scale",
	}
)

var classes = map[string]class{
	"CogVideoXDDIMScheduler":             cogVideoX,
	"CogVideoXDPMScheduler":              cogVideoX,
	"DDIMInverseScheduler":               {clipped, usualKeys + clipKeys + zeroSNRKeys},
	"DDIMParallelScheduler":              ddpm,
	"DDIMScheduler":                      ddpm,
	"DDPMParallelScheduler":              ddpm,
	"DDPMScheduler":                      ddpm,
	"DEISMultistepScheduler":             multistep,
	"DPMSolverMultistepInverseScheduler": multistep,
	"DPMSolverMultistepScheduler":        {linear, multistepKeys + zeroSNRKeys},
	"DPMSolverSDEScheduler":              {gentle, usualKeys},
	"DPMSolverSinglestepScheduler":       multistep,
	"EulerAncestralDiscreteScheduler":    {linear, usualKeys + zeroSNRKeys},
	"EulerDiscreteScheduler":             {linear, usualKeys + zeroSNRKeys + " timestep_type"},
	"FlowMatchEulerDiscreteScheduler":    {Scheduler{Schedule: Flow}, "num_train_timesteps shift invert_sigmas"},
	"FlowMatchHeunDiscreteScheduler":     {Scheduler{Schedule: Flow}, "num_train_timesteps shift"},
	"HeunDiscreteScheduler":              {gentle, usualKeys + clipKeys},
	"KDPM2AncestralDiscreteScheduler":    {gentle, usualKeys},
	"KDPM2DiscreteScheduler":             {gentle, usualKeys},
	"LMSDiscreteScheduler":               {linear, usualKeys},
	"PNDMScheduler":                      {linear, usualKeys},
	"RePaintScheduler":                   {clipped, betaKeys + " clip_sample"},
	"SASolverScheduler":                  multistep,
	"ScoreSdeVeScheduler":                {Scheduler{Schedule: Sigma, Prediction: Score, SigmaMin: 0.01, SigmaMax: 1348}, "sigma_min sigma_max"},
	"UnCLIPScheduler":                    {Scheduler{BetaSchedule: "squaredcos_cap_v2", Clip: true}, "num_train_timesteps prediction_type" + clipKeys},
	"UniPCMultistepScheduler":            {linear, multistepKeys + zeroSNRKeys},
}

// Why a class cannot be read.
const (
	distilled      = "is for a distilled network, which is not a denoiser"
	discrete       = "is for a network over tokens, which has no Gaussian noise"
	preconditioned = "scales the network's input and time in its own way: do that in a served function, and give it the schedule sigma"
)

var refused = map[string]string{
	"AmusedScheduler":                   discrete,
	"CMStochasticIterativeScheduler":    distilled,
	"ConsistencyDecoderScheduler":       distilled,
	"CosineDPMSolverMultistepScheduler": preconditioned,
	"DDPMWuerstchenScheduler":           preconditioned,
	"EDMDPMSolverMultistepScheduler":    preconditioned,
	"EDMEulerScheduler":                 preconditioned,
	"FlowMatchLCMScheduler":             distilled,
	"IPNDMScheduler":                    preconditioned,
	"KarrasVeScheduler":                 preconditioned,
	"LCMScheduler":                      distilled,
	"SCMScheduler":                      distilled,
	"ScoreSdeVpScheduler":               preconditioned,
	"TCDScheduler":                      distilled,
	"VQDiffusionScheduler":              discrete,
}

// knownKeys are those of every class. One that a file's class does not list
// chooses a solver or a grid, or is left over from another class.
var knownKeys = strings.Fields(multistepKeys + clipKeys + zeroSNRKeys + `
	algorithm_type alpha_cum_end alpha_cum_start base_image_seq_len base_shift beta_max beta_min clip_denoised correct_steps
	corrector_order disable_corrector eta euler_at_final final_sigmas_type gamma_cum_end gamma_cum_start interpolation_type
	invert_sigmas lambda_min_clipped lower_order_final mask_token_id masking_schedule max_image_seq_len max_shift
	noise_sampler_seed num_vec_classes original_inference_steps predict_x0 predictor_order rho s s_churn s_max s_min s_noise
	sampling_eps scale_factors scaler set_alpha_to_one shift shift_terminal sigma_data sigma_max sigma_min sigma_schedule
	skip_prk_steps snr snr_shift_scale solver_order solver_p solver_type steps_offset stochastic_sampling tau_func
	tensor_format time_shift_type timestep_scaling timestep_spacing timestep_type upscale_mode use_beta_sigmas
	use_dynamic_shifting use_exponential_sigmas use_karras_sigmas use_lu_lambdas variance_type`)
